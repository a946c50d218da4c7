# For promtool. Each case lists every alert that fires, so a rule that fires wrongly fails it too.
rule_files: [alerts.yaml]
tests:
  - name: a first install, and a restart of one replica
    interval: 1m
    input_series:
      - {series: 'up{job="nameserver", namespace="mq", nameserver="x", pod="x-0"}', values: 1 1 0 0 1x60}
      - {series: 'namesrv_ready{job="nameserver", namespace="mq", nameserver="x", pod="x-0"}', values: 1 1 stale _ 0 1x60}
      - {series: 'up{job="nameserver", namespace="mq", nameserver="x", pod="x-1"}', values: 1x60}
      - {series: 'namesrv_ready{job="nameserver", namespace="mq", nameserver="x", pod="x-1"}', values: 1x60}
      - {series: 'namesrv_brokers{job="nameserver", namespace="mq", nameserver="x", pod="x-0", origin="first_hand"}', values: 0x60}
    promql_expr_test:
      - expr: &firing count by (alertname, pod) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: one replica is down, and then the other is not ready
    interval: 1m
    input_series:
      - {series: 'up{job="nameserver", namespace="mq", nameserver="x", pod="x-0"}', values: 0x60}
      - {series: 'up{job="nameserver", namespace="mq", nameserver="x", pod="x-1"}', values: 1x60}
      - {series: 'namesrv_ready{job="nameserver", namespace="mq", nameserver="x", pod="x-1"}', values: 1x19 0x40}
      - {series: 'namesrv_peers{job="nameserver", namespace="mq", nameserver="x", pod="x-1", state="unreachable"}', values: 1x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 9m
        exp_samples: []
      - expr: *firing
        eval_time: 21m
        exp_samples:
          - {labels: '{alertname="NameServerReplicaNotReady", pod="x-0"}', value: 1}
          - {labels: '{alertname="NameServerPeerUnreachable", pod="x-1"}', value: 1}
      - expr: *firing
        eval_time: 23m
        exp_samples:
          - {labels: '{alertname="NameServerReplicaNotReady", pod="x-0"}', value: 1}
          - {labels: '{alertname="NameServerPeerUnreachable", pod="x-1"}', value: 1}
          - {labels: '{alertname="NameServerUnavailable"}', value: 1}

  - name: one drain ends, and another is forgotten
    interval: 10m
    input_series:
      - {series: 'namesrv_drain_start_timestamp_seconds{namespace="mq", nameserver="x", pod="x-0", broker="a", kind="held"}', values: 0x30}
      - {series: 'namesrv_drain_start_timestamp_seconds{namespace="mq", nameserver="x", pod="x-1", broker="a", kind="held"}', values: 0x30}
      - {series: 'namesrv_drain_start_timestamp_seconds{namespace="mq", nameserver="x", pod="x-0", broker="b", kind="held"}', values: 0x20 stale}
    promql_expr_test:
      - expr: *firing
        eval_time: 3h50m
        exp_samples: []
      - expr: *firing
        eval_time: 4h10m
        exp_samples:
          - {labels: '{alertname="NameServerDrainForgotten"}', value: 1}

  - name: brokers crash until none is left
    interval: 1m
    input_series:
      - {series: 'namesrv_brokers{job="nameserver", namespace="mq", nameserver="x", pod="x-0", origin="first_hand"}', values: 6-1x6 0x60}
      - {series: 'namesrv_brokers{job="nameserver", namespace="mq", nameserver="x", pod="x-0", origin="borrowed"}', values: 0x60}
      - {series: 'namesrv_broker_removals_total{job="nameserver", namespace="mq", nameserver="x", pod="x-0", reason="connection_closed"}', values: 0+1x6 6x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples: []
      - expr: *firing
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="NameServerBrokersDropping"}', value: 1}
          - {labels: '{alertname="NameServerHasNoBrokers"}', value: 1}
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="NameServerHasNoBrokers"}', value: 1}

  - name: brokers restart in good order
    interval: 1m
    input_series:
      - {series: 'namesrv_broker_removals_total{job="nameserver", namespace="mq", nameserver="x", pod="x-0", reason="unregistered"}', values: 0+5x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: a replica borrows and disagrees
    interval: 1m
    input_series:
      - {series: 'namesrv_brokers{job="nameserver", namespace="mq", nameserver="x", pod="x-0", origin="borrowed"}', values: 2x90}
      - {series: 'namesrv_disagreeing_peers{job="nameserver", namespace="mq", nameserver="x", pod="x-0"}', values: 1x10 0x80}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="NameServerRoutesDisagree", pod="x-0"}', value: 1}
      - expr: *firing
        eval_time: 61m
        exp_samples:
          - {labels: '{alertname="NameServerBrokersBorrowed", pod="x-0"}', value: 1}

  - name: registrations fail among many good lookups
    interval: 1m
    input_series:
      - {series: 'namesrv_requests_total{job="nameserver", namespace="mq", nameserver="x", pod="x-0", kind="get_route", result="success"}', values: 0+9000x60}
      - {series: 'namesrv_requests_total{job="nameserver", namespace="mq", nameserver="x", pod="x-0", kind="get_route", result="not_found"}', values: 0+9000x60}
      - {series: 'namesrv_requests_total{job="nameserver", namespace="mq", nameserver="x", pod="x-0", kind="register_broker", result="error"}', values: 0+2x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 9m
        exp_samples: []
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="NameServerRequestsFailing"}', value: 1}

  - name: lookups are slow on one replica
    interval: 1m
    input_series:
      - {series: 'namesrv_request_duration_seconds_bucket{job="nameserver", namespace="mq", nameserver="x", pod="x-0", kind="get_route", le="0.1"}', values: 0+90x60}
      - {series: 'namesrv_request_duration_seconds_bucket{job="nameserver", namespace="mq", nameserver="x", pod="x-0", kind="get_route", le="0.5"}', values: 0+100x60}
      - {series: 'namesrv_request_duration_seconds_bucket{job="nameserver", namespace="mq", nameserver="x", pod="x-0", kind="get_route", le="+Inf"}', values: 0+100x60}
      - {series: 'namesrv_request_duration_seconds_bucket{job="nameserver", namespace="mq", nameserver="x", pod="x-1", kind="get_route", le="0.1"}', values: 0+100x60}
      - {series: 'namesrv_request_duration_seconds_bucket{job="nameserver", namespace="mq", nameserver="x", pod="x-1", kind="get_route", le="0.5"}', values: 0+100x60}
      - {series: 'namesrv_request_duration_seconds_bucket{job="nameserver", namespace="mq", nameserver="x", pod="x-1", kind="get_route", le="+Inf"}', values: 0+100x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="NameServerLookupsSlow", pod="x-0"}', value: 1}

  - name: refusals count when they last, and not in audit mode
    interval: 1m
    input_series:
      - {series: 'namesrv_refusals_total{job="nameserver", namespace="mq", nameserver="x", pod="x-0", reason="unauthorized_audit_only"}', values: 0+9x60}
      - {series: 'namesrv_refusals_total{job="nameserver", namespace="mq", nameserver="x", pod="x-0", reason="wrong_protocol"}', values: 0 50x60}
      - {series: 'namesrv_refusals_total{job="nameserver", namespace="mq", nameserver="x", pod="x-0", reason="unauthorized"}', values: 0x20 1+1x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: []
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="NameServerRefusing"}', value: 1}

  - name: memory is warned of before anything is refused
    interval: 1m
    input_series:
      - {series: 'namesrv_memory_allowed_bytes{job="nameserver", namespace="mq", nameserver="x", pod="x-0"}', values: 300x60}
      - {series: 'namesrv_memory_used_bytes{job="nameserver", namespace="mq", nameserver="x", pod="x-0"}', values: 230x15 250x25 300x20}
      - {series: 'namesrv_refusals_total{job="nameserver", namespace="mq", nameserver="x", pod="x-0", reason="out_of_memory"}', values: 0x45 1x15}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: []
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="NameServerMemoryRunningOut", pod="x-0"}', value: 1}
      - expr: *firing
        eval_time: 47m
        exp_samples:
          - {labels: '{alertname="NameServerMemoryRunningOut", pod="x-0"}', value: 1}
          - {labels: '{alertname="NameServerOutOfMemory"}', value: 1}

  - name: a renewed certificate cannot be loaded
    interval: 1m
    input_series:
      - {series: 'namesrv_certificate_expiry_timestamp_seconds{job="nameserver", namespace="mq", nameserver="x", pod="x-0"}', values: 606000x60}
      - {series: 'namesrv_reload_failing{job="nameserver", namespace="mq", nameserver="x", pod="x-0", file="certificates"}', values: 1x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="NameServerReloadFailing", pod="x-0"}', value: 1}
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="NameServerReloadFailing", pod="x-0"}', value: 1}
          - {labels: '{alertname="NameServerCertificateExpiring"}', value: 1}
