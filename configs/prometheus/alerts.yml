# Example alerts. docs/monitoring.md says what to do about each. They expect one job for each
# cluster, with a name that starts with "greenroom".
#
# Every node reports the same greenroom_cluster_ and greenroom_queue_ figures, so these take their
# maximum over the nodes and never their sum.

groups:
  - name: greenroom-nodes
    rules:
      - alert: GreenroomNodeDown
        expr: up{job=~"greenroom.*"} == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: GreenroomNodeCutOff
        expr: greenroom_node_ready == 0 and greenroom_node_draining == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} runs, but cannot use the journal or the sequencer."

      - alert: GreenroomNoNodeReady
        expr: >-
          max by (job) (up{job=~"greenroom.*"}) * 0
          unless on (job) greenroom_node_ready == 1
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: No node takes tickets.

      - alert: GreenroomRefusingRequests
        expr: >-
          sum by (job, instance) (rate(greenroom_node_requests_total{status="503"}[5m]))
          / sum by (job, instance) (rate(greenroom_node_requests_total[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} answers {{ $value | humanizePercentage }} of requests with 503."

      - alert: GreenroomNearlyFull
        expr: max by (job) (greenroom_cluster_tickets / greenroom_cluster_max_tickets) > 0.7
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The cluster holds {{ $value | humanizePercentage }} of max_tickets."

      # New tickets are refused from a third of the limit on, since snapshots need the rest.
      - alert: GreenroomJournalFilling
        expr: >-
          max by (job) (
            greenroom_cluster_journal_bytes / (greenroom_cluster_journal_limit_bytes > 0)) > 0.25
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "The journal takes up {{ $value | humanizePercentage }} of its store."

      - alert: GreenroomJournalFull
        expr: max by (job) (greenroom_cluster_journal_full) == 1
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: New tickets are refused, because the journal nears the limit of its store.

  - name: greenroom-queues
    rules:
      - alert: GreenroomHistoryDown
        expr: max by (job) (greenroom_cluster_history_down) == 1
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: History cannot be written. Matching goes on, but a long outage leaves a gap.

      - alert: GreenroomHistoryBehind
        expr: max by (job) (greenroom_cluster_history_behind_seconds) > 60
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "History is {{ $value | humanizeDuration }} behind."

      - alert: GreenroomHistoryGap
        expr: >-
          max by (job) (greenroom_cluster_history_lost_events_total)
          - min by (job) (min_over_time(greenroom_cluster_history_lost_events_total[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: "History has a gap of {{ $value }} events."

      - alert: GreenroomShortOfServers
        expr: max by (job, mode, region) (greenroom_queue_short_of_servers) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.mode }} ({{ $labels.region }}) gets no game servers."

      - alert: GreenroomQueueStalled
        expr: >-
          max by (job, mode, region) (greenroom_queue_waiting) >= 200
          and max by (job, mode, region) (rate(greenroom_queue_matches_total[2m])) == 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} tickets wait in {{ $labels.mode }} ({{ $labels.region }}), and none is matched."

      - alert: GreenroomLongWaits
        expr: >-
          histogram_quantile(0.9,
            max by (job, mode, region, le) (rate(greenroom_queue_wait_seconds_bucket[10m]))) > 120
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One in ten waits over two minutes in {{ $labels.mode }} ({{ $labels.region }})."

      - alert: GreenroomTicketsExpiring
        expr: >-
          max by (job, mode, region) (
            sum without (outcome) (rate(greenroom_queue_tickets_ended_total{outcome="expired"}[10m]))
            / sum without (outcome) (rate(greenroom_queue_tickets_ended_total[10m]))) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of tickets expire in {{ $labels.mode }} ({{ $labels.region }})."

      - alert: GreenroomUnevenSides
        expr: max by (job, mode, region) (greenroom_queue_uneven_bands) > 0
        for: 30m
        labels: { severity: info }
        annotations:
          summary: "One side wins too often in {{ $labels.mode }} ({{ $labels.region }})."
