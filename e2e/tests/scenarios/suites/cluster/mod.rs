//! Two `serve` processes on several servers of ClickHouse, under load.

mod load;
mod serve;

use wakeline_e2e::clickhouse::{Cluster, Node};

use self::load::{Books, Load};
use self::serve::{Machine, Serve};
use crate::lab::{isolate, wait_until};

/// How many requests each stage of a scenario lasts.
const STAGE: u64 = 60;

#[test]
fn killing_a_server_and_a_replica_loses_no_span_and_counts_none_twice() {
    isolate::current_test(|| {
        let mut cluster = Cluster::start(1, 2).unwrap();
        let (mut serves, load) = serve_under_load(&cluster);

        // The worker and the replica that all prefer, and then the other two.
        for (serve, replica) in serves.iter_mut().zip(&mut cluster.nodes) {
            replica.kill();
            serve.kill();
            load.go_on_for(STAGE);
            replica.revive().unwrap();
            serve.revive();
            load.go_on_for(STAGE);
        }

        assert_each_node_tells(&cluster, &load.finish());
    });
}

#[test]
fn two_shards_share_the_spans_and_either_tells_of_all() {
    isolate::current_test(|| {
        let cluster = Cluster::start(2, 1).unwrap();
        let (_serves, load) = serve_under_load(&cluster);

        assert_each_node_tells(&cluster, &load.finish());
        assert!(cluster.nodes.iter().all(|shard| observations_on(shard) > 0));
    });
}

/// The first is the worker.
fn serve_under_load(cluster: &Cluster) -> ([Serve; 2], Load) {
    let machine = || Machine::on(&cluster.store("wakeline"));
    let serves = [machine().serve(7001, &["--worker"]), machine().serve(7002, &[])];
    let load = Load::start(serves.each_ref().map(Serve::url));
    load.go_on_for(STAGE);
    (serves, load)
}

fn assert_each_node_tells(cluster: &Cluster, acknowledged: &Books) {
    for node in &cluster.nodes {
        let machine = Machine::on(&node.store("wakeline"));
        let is_in_step =
            || node.query("SELECT sum(queue_size) FROM system.replicas").unwrap() == "0";
        wait_until("all is folded", || machine.json(&["status"])["queue"]["batches"] == 0);
        wait_until("the replica has all parts", is_in_step);
        assert_eq!(&Books::read_on(&machine), acknowledged);
    }
}

fn observations_on(shard: &Node) -> u64 {
    let rows = "SELECT sum(rows) FROM system.parts WHERE active AND table LIKE 'observations%'";
    shard.query(rows).unwrap().parse().unwrap()
}
