#!/usr/bin/env bash
# A ZooKeeper server takes 2,000 nodes from its command-line client, and has them after a restart.
# packages: zookeeper
port=$((20000 + RANDOM % 10000))
printf '%s\n' "dataDir=$PWD/data" clientPortAddress=127.0.0.1 clientPort=$port admin.enableServer=false \
  forceSync=no >zoo.cfg
export CLASSPATH=/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
is_serving() (exec 3<>/dev/tcp/127.0.0.1/$port && echo srvr >&3 && grep -q ^Mode: <&3)
session() {
  java org.apache.zookeeper.server.ZooKeeperServerMain zoo.cfg >&2 &
  until is_serving 2>/dev/null; do kill -0 $!; sleep 0.1; done
  java -Dorg.slf4j.simpleLogger.logFile=client.log org.apache.zookeeper.ZooKeeperMain \
    -server 127.0.0.1:$port >answers 2>&1
  kill $!
  wait $! || echo "status $?"
}
session < <(seq 2000 | sed 's|.*|create /n& value&|')
# Another thread of the client reports events, at times in the middle of a line.
grep -o 'Created /n[0-9]*' answers | wc -l
session < <(seq 2000 | sed 's|.*|get /n&|')
grep -o 'value[0-9]*' answers
