# A name server, a stock broker, and a gateway for clients on this host. docs/hosts.md says how to run them.
name: rocketmq

services:
  namesrv:
    image: ${NAMESERVER_IMAGE:-localhost/namesrv-operator/nameserver:0.2.0}
    command: sh mqnamesrv
    restart: unless-stopped
    ports:
      - 127.0.0.1:8080:8080 # the status page and metrics
    volumes:
      - namesrv:/home/rocketmq/namesrv # the key-value config

  # Clients on this host use 127.0.0.1:9876, and those in containers namesrv:9876.
  gateway:
    image: ${NAMESERVER_IMAGE:-localhost/namesrv-operator/nameserver:0.2.0}
    command: nameserver gateway -n namesrv:9876 --listen :9876 --advertise 127.0.0.1 --ports 19800-19815
    restart: unless-stopped
    ports:
      - 127.0.0.1:9876:9876
      - 127.0.0.1:19800-19815:19800-19815 # two for each broker, under the same numbers on both sides
    volumes:
      - gateway:/home/rocketmq/namesrv # which port is whose

  # For trying things out: its messages go with its container.
  broker:
    image: apache/rocketmq:5.5.0
    # RocketMQ's scripts do not pass SIGTERM on to the JVM, so it would be killed before it could flush its store.
    # So send it to every process here, and wait until the JVM closes its output.
    command:
      - sh
      - -c
      - |
        trap 'trap "" TERM; kill 0; wait; exit 0' TERM
        sh mqbroker | (trap "" TERM; cat) &
        wait
        exit 1
    restart: unless-stopped
    stop_grace_period: 1m
    depends_on:
      namesrv: {condition: service_healthy}
    environment:
      NAMESRV_ADDR: namesrv:9876
      JAVA_OPT_EXT: -Xms512m -Xmx512m -Xmn128m

volumes:
  namesrv:
  gateway:
