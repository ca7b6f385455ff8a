use wakeline_model::Exit;

use super::*;

fn at(millisecond: i64) -> Timestamp {
    Timestamp::from_millisecond(millisecond).unwrap()
}

fn id(pid: u32) -> ProcessId {
    ProcessId { pid, start_ticks: 7 }
}

fn image(command: &str) -> Image {
    Image { command: command.split(' ').map(str::to_owned).collect(), ..Image::default() }
}

fn end(millisecond: i64) -> End {
    End { at: at(millisecond), exit: Exit::Code(0), cpu: None }
}

/// An agent with the pid 1, which has been told of.
fn agent() -> Family {
    let mut family = Family::default();
    let life = Life { image: image("agent"), ..Life::default() };
    family.add(Member::new(id(1), AgentId::MIN, at(0), life), at(0));
    assert_eq!(told(&mut family, 500), ["1 agent"]);
    family
}

fn told(family: &mut Family, millisecond: i64) -> Vec<String> {
    let describe = |sighting: Sighting| {
        let News::Act(Act { process, doing, .. }) = sighting.news else { panic!("not an act") };
        let what = match doing {
            Doing::Living(life) => [
                Some(life.image.command.join(" ")),
                life.is_copy.then(|| "(copy)".to_owned()),
                life.first_command.map(|command| format!("(was {})", command.join(" "))),
                (life.unlisted > 0).then(|| format!("(+{})", life.unlisted)),
                life.end.map(|_| "ended".to_owned()),
            ]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" "),
            Doing::Writing(path) => format!("> {path}"),
            Doing::Connecting { peer, host } => format!("{peer} {}", host.unwrap_or_default()),
        };
        format!("{} {what}", process.pid)
    };
    std::iter::from_fn(|| family.poll(at(millisecond))).map(describe).collect()
}

#[test]
fn a_short_process_is_told_once_and_before_what_it_did() {
    let mut family = agent();
    family.fork(1, id(2), at(1000));
    family.exec(2, image("sh -c make"), false, at(1001));
    family.write(2, "/log".into(), at(1002));
    family.write(2, "/log".into(), at(1003));
    family.exec(2, image("make"), false, at(1004));
    family.exit(2, end(1100));
    assert!(told(&mut family, 1499).is_empty());
    assert_eq!(told(&mut family, 1600), ["2 make (was sh -c make) ended", "2 > /log"]);
}

#[test]
fn a_long_process_is_told_again_when_it_ends() {
    let mut family = agent();
    family.fork(1, id(2), at(1000));
    assert_eq!(told(&mut family, 2000), ["2 agent (copy)"]);
    family.exit(2, end(3000));
    assert_eq!(told(&mut family, 4000), ["2 agent (copy) ended"]);
}

#[test]
fn an_excluded_command_hides_all_that_it_starts() {
    let mut family = agent();
    family.fork(1, id(2), at(1000));
    family.exec(2, image("pass show"), true, at(1001));
    family.fork(2, id(3), at(1002));
    family.exec(3, image("gpg"), false, at(1003));
    family.write(3, "/secret".into(), at(1004));
    family.exit(3, end(1005));
    assert!(told(&mut family, 9000).is_empty());
}

#[test]
fn a_flood_of_files_is_counted_and_the_next_window_lists_again() {
    let mut family = agent();
    (0..205).for_each(|number| family.write(1, format!("/{number}"), at(1000)));
    let flood = told(&mut family, 2000);
    assert_eq!((flood.len(), flood[200].as_str()), (201, "1 agent (+5)"));
    family.write(1, "/later".into(), at(20_000));
    assert_eq!(told(&mut family, 21_000), ["1 > /later"]);
}

#[test]
fn a_handshake_names_the_last_connection_of_its_socket() {
    let mut family = agent();
    family.connect(1, 5, ([10, 0, 0, 1], 443).into(), at(1000));
    family.connect(1, 5, ([10, 0, 0, 2], 443).into(), at(1001));
    family.greet(1, 5, "model.test");
    assert_eq!(told(&mut family, 2000), ["1 10.0.0.1:443 ", "1 10.0.0.2:443 model.test"]);
}
