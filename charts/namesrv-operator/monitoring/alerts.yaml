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

      - alert: NameServerDrainForgotten
        expr: time() - min by (namespace, nameserver, broker) (namesrv_drain_start_timestamp_seconds) > 4 * 3600
        labels: {severity: warning}
        annotations:
          summary: "Broker {{ $labels.broker }} of {{ $labels.namespace }}/{{ $labels.nameserver }} has been drained for over 4 hours."
          description: Producers are kept away from it. If the work is done, undrain it, or take it out of spec.drainedBrokers.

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

      - alert: NameServerMemoryRunningOut
        expr: namesrv_memory_used_bytes / namesrv_memory_allowed_bytes > 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} uses {{ $value | humanizePercentage }} of the memory that its routes may have."
          description: At 100% it refuses new brokers and topics. Raise the memory limit, or delete unused topics.

      - alert: NameServerOutOfMemory
        expr: sum by (namespace, nameserver) (increase(namesrv_refusals_total{reason="out_of_memory"}[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.nameserver }} has no memory for new brokers and topics."
          description: They get no route, while those that have one keep it. Raise the memory limit.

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

  # Every replica reports the same groups and elections, so none of these adds replicas up.
  - name: nameserver-controller
    rules:
      - alert: NameServerFailOverUnavailable
        expr: max by (namespace, nameserver) (namesrv_controller_available) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No replica of {{ $labels.namespace }}/{{ $labels.nameserver }} can replace a master."
          description: Masters carry on, but no broker can start. The controller has no leader or no API server; the status page gives the cause.

      - alert: NameServerReplicaCannotFailOver
        expr: |
          namesrv_controller_available == 0
          and on (namespace, nameserver) namesrv_controller_available == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} cannot use the controller's state."
          description: The other replicas hold the elections. Its status page gives the cause.

      - alert: NameServerGroupHasNoMaster
        # Every replica that judges groups must agree, since one that is cut off hears no master at all.
        expr: |
          count by (namespace, nameserver, group) (namesrv_controller_unhealthy_group{health="no_master"})
          == on (namespace, nameserver) group_left
          count by (namespace, nameserver) (namesrv_controller_groups{health="no_master"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: 'Group {{ printf "%q" $labels.group }} of {{ $labels.namespace }}/{{ $labels.nameserver }} has no master.'
          description: It takes no messages. Start a member of its sync-state set; the status page says why no other is elected.

      - alert: NameServerGroupInDoubt
        expr: max by (namespace, nameserver, group) (namesrv_controller_unhealthy_group{health="in_doubt"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: 'The state of group {{ printf "%q" $labels.group }} of {{ $labels.namespace }}/{{ $labels.nameserver }} is lost or old.'
          description: Its master carries on, but will not be replaced until you rebuild the group. The status page gives the evidence.

      - alert: NameServerGroupHasOneCopy
        expr: max by (namespace, nameserver, group) (namesrv_controller_unhealthy_group{health="one_copy"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'Group {{ printf "%q" $labels.group }} of {{ $labels.namespace }}/{{ $labels.nameserver }} is down to one copy.'
          description: No slave could take over from its master. The status page shows which are dead or behind.

      - alert: NameServerMasterFailed
        # The other causes are those of a start, a rollout or a planned switch.
        expr: |
          time() - max by (namespace, nameserver, group, cause) (
            namesrv_controller_election_timestamp_seconds{cause=~"exited|disconnected|silent"}
          ) < 15 * 60
        labels: {severity: warning}
        annotations:
          summary: 'The master of group {{ printf "%q" $labels.group }} of {{ $labels.namespace }}/{{ $labels.nameserver }} was replaced: {{ $labels.cause }}.'
          description: It crashed, hung or lost its network. The status page names the old master and the new.

      - alert: NameServerUncleanElection
        expr: |
          time() - max by (namespace, nameserver, group) (
            namesrv_controller_election_timestamp_seconds{unclean="true"}
          ) < 60 * 60
        labels: {severity: critical}
        annotations:
          summary: 'Group {{ printf "%q" $labels.group }} of {{ $labels.namespace }}/{{ $labels.nameserver }} may have lost acknowledged messages.'
          description: Its new master may be behind the old one, which drops the difference when it returns. Copy the old master's store first.

      - alert: NameServerControllerRequestsFailing
        expr: |
          sum by (namespace, nameserver, kind) (rate(namesrv_controller_requests_total{result=~"error|busy|unavailable", kind!="unknown"}[5m]))
          / sum by (namespace, nameserver, kind) (rate(namesrv_controller_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of {{ $labels.kind }} requests to the controller of {{ $labels.namespace }}/{{ $labels.nameserver }} fail."
          description: Its store may be slow, or a broker older than 5.1.1. The callers' logs have the server's remark.

  - name: nameserver-gateway
    rules:
      - alert: NameServerGatewayLeavesBrokersOut
        expr: max by (namespace, nameserver) (namesrv_gateway_brokers{state="unserved"}) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Outside clients of {{ $labels.namespace }}/{{ $labels.nameserver }} cannot reach {{ $value }} of its brokers."
          description: The gateway has probably run out of ports. Its log names the brokers and the cause.

      - alert: NameServerGatewayFailing
        expr: namesrv_gateway_failing > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} cannot use its {{ $labels.part }}."
          description: Messages flow on, but it follows no change of the brokers, or gives no new one a port. See its log.
