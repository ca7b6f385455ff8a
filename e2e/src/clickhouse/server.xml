<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>$HTTP_PORT</http_port>
  <tcp_port>$NATIVE_PORT</tcp_port>
  <interserver_http_host>127.0.0.1</interserver_http_host>
  <interserver_http_port>$INTERSERVER_PORT</interserver_http_port>
  <keep_alive_timeout>3</keep_alive_timeout>
  <path>$FOLDER/data/</path>
  <mark_cache_size>268435456</mark_cache_size>
  <!-- In tables this small, one part that a kill has cut short would keep the server from starting. -->
  <merge_tree><replicated_max_ratio_of_wrong_parts>1</replicated_max_ratio_of_wrong_parts></merge_tree>

  <profiles><default/></profiles>
  <quotas><default/></quotas>
  <users>
    <default>
      <password/>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>default</profile>
      <quota>default</quota>
    </default>
    <wakeline>
      <password>dummy-password</password>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>default</profile>
      <quota>default</quota>
    </wakeline>
  </users>

  <zookeeper>
    <node><host>127.0.0.1</host><port>$KEEPER_PORT</port></node>
    <!-- A killed replica can come back once its session has ended. -->
    <session_timeout_ms>6000</session_timeout_ms>
  </zookeeper>
  <distributed_ddl><path>/clickhouse/task_queue/ddl</path></distributed_ddl>
  <macros><shard>$SHARD</shard><replica>$REPLICA</replica></macros>
  <remote_servers><fleet>$SHARDS</fleet></remote_servers>
</yandex>
