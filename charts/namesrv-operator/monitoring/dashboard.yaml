# The Grafana dashboard. The chart turns it into JSON; it is YAML here so that a change can be read.
uid: rocketmq-nameserver
title: RocketMQ name server
tags: [rocketmq]
schemaVersion: 39
graphTooltip: 1
refresh: 30s
time: {from: now-3h, to: now}
templating:
  list:
    - {name: datasource, label: Data source, type: datasource, query: prometheus}
    - name: namespace
      label: Namespace
      type: query
      datasource: &prometheus {type: prometheus, uid: $datasource}
      query: label_values(namesrv_ready, namespace)
      refresh: 2
    - name: nameserver
      label: NameServer
      type: query
      datasource: *prometheus
      query: label_values(namesrv_ready{namespace=~"$namespace"}, nameserver)
      refresh: 2
panels:
  - title: Ready replicas
    type: stat
    gridPos: {x: 0, "y": 0, w: 4, h: 4}
    datasource: *prometheus
    fieldConfig:
      defaults:
        unit: none
        thresholds: {mode: absolute, steps: [{color: red}, {color: orange, value: 1}, {color: green, value: 2}]}
    targets:
      - refId: A
        instant: true
        expr: sum(namesrv_ready{namespace=~"$namespace", nameserver=~"$nameserver"})
  - title: Brokers
    type: stat
    gridPos: {x: 4, "y": 0, w: 4, h: 4}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: none, color: {mode: fixed, fixedColor: text}}}
    targets:
      - refId: A
        instant: true
        expr: max(sum by (pod) (namesrv_brokers{namespace=~"$namespace", nameserver=~"$nameserver"}))
  - title: Topics
    type: stat
    gridPos: {x: 8, "y": 0, w: 4, h: 4}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: locale, color: {mode: fixed, fixedColor: text}}}
    targets:
      - refId: A
        instant: true
        expr: max(namesrv_topics{namespace=~"$namespace", nameserver=~"$nameserver"})
  - title: Lookups
    type: stat
    gridPos: {x: 12, "y": 0, w: 4, h: 4}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: reqps, color: {mode: fixed, fixedColor: text}}}
    targets:
      - refId: A
        instant: true
        expr: sum(rate(namesrv_requests_total{namespace=~"$namespace", nameserver=~"$nameserver", kind="get_route"}[$__rate_interval]))
  - title: Replicas that disagree
    type: stat
    gridPos: {x: 16, "y": 0, w: 4, h: 4}
    datasource: *prometheus
    fieldConfig:
      defaults:
        unit: none
        thresholds: {mode: absolute, steps: [{color: green}, {color: orange, value: 1}]}
    targets:
      - refId: A
        instant: true
        expr: sum(namesrv_disagreeing_peers{namespace=~"$namespace", nameserver=~"$nameserver"} > bool 0)
  - title: Certificate ends in
    description: No data unless the certificate comes from a file.
    type: stat
    gridPos: {x: 20, "y": 0, w: 4, h: 4}
    datasource: *prometheus
    fieldConfig:
      defaults:
        unit: s
        thresholds: {mode: absolute, steps: [{color: red}, {color: green, value: 604800}]}
    targets:
      - refId: A
        instant: true
        expr: min(namesrv_certificate_expiry_timestamp_seconds{namespace=~"$namespace", nameserver=~"$nameserver"}) - time()
  - title: Requests
    type: timeseries
    gridPos: {x: 0, "y": 4, w: 8, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: reqps, min: 0}}
    targets:
      - refId: A
        legendFormat: "{{kind}}"
        expr: sum by (kind) (rate(namesrv_requests_total{namespace=~"$namespace", nameserver=~"$nameserver"}[$__rate_interval])) > 0
  - title: Unsuccessful requests
    description: Producers that create topics on first use cause some not_found.
    type: timeseries
    gridPos: {x: 8, "y": 4, w: 8, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: reqps, min: 0}}
    targets:
      - refId: A
        legendFormat: "{{result}}"
        expr: sum by (result) (rate(namesrv_requests_total{namespace=~"$namespace", nameserver=~"$nameserver", result!="success"}[$__rate_interval]))
  - title: Latency, 99th percentile
    type: timeseries
    gridPos: {x: 16, "y": 4, w: 8, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: s, min: 0}}
    targets:
      - refId: A
        legendFormat: "{{kind}}"
        expr: histogram_quantile(0.99, sum by (kind, le) (rate(namesrv_request_duration_seconds_bucket{namespace=~"$namespace", nameserver=~"$nameserver", kind=~"get_route|register_broker"}[$__rate_interval])))
  - title: Brokers by origin
    description: A replica borrows the brokers that it does not hear itself, as after its restart.
    type: timeseries
    gridPos: {x: 0, "y": 12, w: 8, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: none, min: 0}}
    targets:
      - refId: A
        legendFormat: "{{pod}} {{origin}}"
        expr: namesrv_brokers{namespace=~"$namespace", nameserver=~"$nameserver"}
  - title: Brokers that left
    type: timeseries
    gridPos: {x: 8, "y": 12, w: 8, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: none, min: 0}}
    targets:
      - refId: A
        legendFormat: "{{reason}}"
        expr: max by (reason) (increase(namesrv_broker_removals_total{namespace=~"$namespace", nameserver=~"$nameserver"}[$__rate_interval]))
  - title: Topics by replica
    type: timeseries
    gridPos: {x: 16, "y": 12, w: 8, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: short, min: 0}}
    targets:
      - refId: A
        legendFormat: "{{pod}}"
        expr: namesrv_topics{namespace=~"$namespace", nameserver=~"$nameserver"}
  - title: Connections
    type: timeseries
    gridPos: {x: 0, "y": 20, w: 8, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: short, min: 0}}
    targets:
      - refId: A
        legendFormat: "{{pod}}"
        expr: namesrv_connections{namespace=~"$namespace", nameserver=~"$nameserver"}
  - title: Refusals
    description: No data is good.
    type: timeseries
    gridPos: {x: 8, "y": 20, w: 8, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: reqps, min: 0}}
    targets:
      - refId: A
        legendFormat: "{{reason}}"
        expr: sum by (reason) (rate(namesrv_refusals_total{namespace=~"$namespace", nameserver=~"$nameserver"}[$__rate_interval])) > 0
  - title: Peers by state
    description: Each replica counts each of the others.
    type: timeseries
    gridPos: {x: 16, "y": 20, w: 8, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: none, min: 0}}
    targets:
      - refId: A
        legendFormat: "{{state}}"
        expr: sum by (state) (namesrv_peers{namespace=~"$namespace", nameserver=~"$nameserver"})
  - title: CPU
    description: Of one core.
    type: timeseries
    gridPos: {x: 0, "y": 28, w: 8, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: percentunit, min: 0}}
    targets:
      - refId: A
        legendFormat: "{{pod}}"
        expr: rate(process_cpu_seconds_total{namespace=~"$namespace", nameserver=~"$nameserver"}[$__rate_interval])
  - title: Memory
    type: timeseries
    gridPos: {x: 8, "y": 28, w: 8, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: bytes, min: 0}}
    targets:
      - refId: A
        legendFormat: "{{pod}}"
        expr: process_resident_memory_bytes{namespace=~"$namespace", nameserver=~"$nameserver"}
  - title: Readiness
    type: timeseries
    gridPos: {x: 16, "y": 28, w: 8, h: 8}
    datasource: *prometheus
    fieldConfig: {defaults: {unit: none, min: 0}}
    targets:
      - refId: A
        legendFormat: "{{pod}} ready"
        expr: namesrv_ready{namespace=~"$namespace", nameserver=~"$nameserver"}
      - refId: B
        legendFormat: "{{pod}} cold"
        expr: namesrv_cold{namespace=~"$namespace", nameserver=~"$nameserver"}
