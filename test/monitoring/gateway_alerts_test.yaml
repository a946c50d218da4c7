# For promtool. Each case lists every alert that fires, so a rule that fires wrongly fails it too.
rule_files: [alerts.yaml]
tests:
  - name: a broker waits a moment for its port, the ports run out later, and then the store fails
    interval: 1m
    input_series:
      - {series: 'up{job="nameserver-gateway", namespace="mq", nameserver="x", pod="g"}', values: 1x60}
      - {series: 'namesrv_gateway_brokers{namespace="mq", nameserver="x", pod="g", state="served"}', values: 4x60}
      - {series: 'namesrv_gateway_brokers{namespace="mq", nameserver="x", pod="g", state="unserved"}', values: 0 1 0x17 1x40}
      - {series: 'namesrv_gateway_failing{namespace="mq", nameserver="x", pod="g", part="store"}', values: 0x39 1x20}
    promql_expr_test:
      - expr: &firing count by (alertname, pod) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: []
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="NameServerGatewayLeavesBrokersOut"}', value: 1}
      - expr: *firing
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="NameServerGatewayLeavesBrokersOut"}', value: 1}
          - {labels: '{alertname="NameServerGatewayFailing", pod="g"}', value: 1}
