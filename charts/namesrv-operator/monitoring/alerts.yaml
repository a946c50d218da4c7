groups:
  - name: nameserver
    rules:
      - alert: NameServerUnavailable
        # A replica that cannot be scraped counts as not ready.
        expr: max by (namespace, nameserver) (namesrv_ready or up{job="nameserver"} * 0) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No replica of {{ $labels.namespace }}/{{ $labels.nameserver }} is ready."
          description: New clients cannot find brokers. See the NameServer's conditions and its pods' events.

      - alert: NameServerHasNoBrokers
        expr: |
          max by (namespace, nameserver) (namesrv_brokers) == 0
          and max by (namespace, nameserver) (max_over_time(namesrv_brokers[6h])) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.nameserver }} has lost all its brokers."
          description: Every lookup fails. Check that the brokers run, and look for their refusals in the log.

      - alert: NameServerReplicaNotReady
        expr: max by (namespace, nameserver, pod) (namesrv_ready or up{job="nameserver"} * 0) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} is not ready."
          description: The other replicas serve its clients. See the pod's events and log.

      - alert: NameServerPeerUnreachable
        expr: namesrv_peers{state="unreachable"} > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} cannot reach another replica."
          description: It cannot borrow that replica's routes after a restart. Its status page gives the cause.

      - alert: NameServerRoutesDisagree
        expr: namesrv_disagreeing_peers > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} has other routes or key-value config than its peers."
          description: Clients get different answers from different replicas. `nameserver diff` says what differs.

      - alert: NameServerBrokersBorrowed
        expr: namesrv_brokers{origin="borrowed"} > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} hears some brokers only through its peers."
          description: Routes are whole, but those brokers cannot reach this replica, or read their address list before it was added.

      - alert: NameServerBrokersDropping
        expr: |
          max by (namespace, nameserver) (
            sum by (namespace, nameserver, pod) (
              increase(namesrv_broker_removals_total{reason=~"connection_closed|lease_expired|lenders_gone"}[15m])
            )
          ) > 3
        labels: {severity: warning}
        annotations:
          summary: "Brokers keep leaving {{ $labels.namespace }}/{{ $labels.nameserver }} without unregistering."
          description: They crash, pause or lose their network. The log and the status page name each one.

      - alert: NameServerRequestsFailing
        # By kind, or healthy lookups would hide failing registrations.
        expr: |
          sum by (namespace, nameserver, kind) (rate(namesrv_requests_total{result=~"error|busy", kind!="unknown"}[5m]))
          / sum by (namespace, nameserver, kind) (rate(namesrv_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.nameserver }} fails over 5% of {{ $labels.kind }} requests."
          description: The callers' logs have the server's remark.

      - alert: NameServerLookupsSlow
        expr: histogram_quantile(0.99, rate(namesrv_request_duration_seconds_bucket{kind="get_route"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} takes over 100 ms for 1% of lookups."
          description: Check the pod for CPU throttling, and its memory against its limit.

      - alert: NameServerRefusing
        expr: sum by (namespace, nameserver, reason) (rate(namesrv_refusals_total{reason!="unauthorized_audit_only"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.nameserver }} keeps refusing a peer: {{ $labels.reason }}."
          description: The log names the peer, and the limit or signature at fault.

      - alert: NameServerCertificateExpiring
        expr: min by (namespace, nameserver) (namesrv_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.namespace }}/{{ $labels.nameserver }} has less than a week left."
          description: Renew it. No restart is needed.

      - alert: NameServerReloadFailing
        expr: namesrv_reload_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} cannot reload its {{ $labels.file }}."
          description: It uses the last good ones, but would not start again. The log gives the cause.
