# For `promtool test rules`. In each story one node or queue is in trouble, and another is not.

rule_files: [../../configs/prometheus/alerts.yml]
evaluation_interval: 30s

tests:
  - name: nodes die one by one
    interval: 1m
    input_series:
      - series: 'up{job="greenroom", instance="a"}'
        values: 1 1 0x20
      - series: 'up{job="greenroom", instance="b"}'
        values: 1x9 0x10
      - series: 'up{job="other", instance="c"}'
        values: 0x20
      - series: 'greenroom_node_ready{job="greenroom", instance="a"}'
        values: 1 1 stale
      - series: 'greenroom_node_ready{job="greenroom", instance="b"}'
        values: 1x9 stale
    alert_rule_test:
      - eval_time: 2m
        alertname: GreenroomNodeDown
        exp_alerts: []
      - eval_time: 5m
        alertname: GreenroomNodeDown
        exp_alerts:
          - exp_labels: { job: greenroom, instance: a, severity: warning }
            exp_annotations: { summary: "a does not answer." }
      - eval_time: 9m
        alertname: GreenroomNoNodeReady
        exp_alerts: []
      - eval_time: 12m
        alertname: GreenroomNoNodeReady
        exp_alerts:
          - exp_labels: { job: greenroom, severity: critical }
            exp_annotations: { summary: "No node takes tickets." }

  - name: one node is cut off while the other drains
    interval: 1m
    input_series:
      - series: 'up{job="greenroom", instance="a"}'
        values: 1x9
      - series: 'up{job="greenroom", instance="b"}'
        values: 1x9
      - series: 'greenroom_node_ready{job="greenroom", instance="a"}'
        values: 0x9
      - series: 'greenroom_node_draining{job="greenroom", instance="a"}'
        values: 0x9
      - series: 'greenroom_node_ready{job="greenroom", instance="b"}'
        values: 0x9
      - series: 'greenroom_node_draining{job="greenroom", instance="b"}'
        values: 1x9
    alert_rule_test:
      - eval_time: 3m
        alertname: GreenroomNodeCutOff
        exp_alerts:
          - exp_labels: { job: greenroom, instance: a, severity: warning }
            exp_annotations: { summary: "a runs, but cannot use the journal or the sequencer." }
      - eval_time: 3m
        alertname: GreenroomNoNodeReady
        exp_alerts:
          - exp_labels: { job: greenroom, severity: critical }
            exp_annotations: { summary: "No node takes tickets." }

  - name: a node sheds a quarter of its requests
    interval: 1m
    input_series:
      - series: 'greenroom_node_requests_total{job="greenroom", instance="a", status="201"}'
        values: 0+300x20
      - series: 'greenroom_node_requests_total{job="greenroom", instance="a", status="503"}'
        values: 0+100x20
      - series: 'greenroom_node_requests_total{job="greenroom", instance="b", status="201"}'
        values: 0+300x20
      - series: 'greenroom_node_requests_total{job="greenroom", instance="b", status="503"}'
        values: 0+3x20
    alert_rule_test:
      - eval_time: 15m
        alertname: GreenroomRefusingRequests
        exp_alerts:
          - exp_labels: { job: greenroom, instance: a, severity: warning }
            exp_annotations: { summary: "a answers 25% of requests with 503." }

  - name: the cluster fills up
    interval: 1m
    input_series:
      - series: 'greenroom_cluster_tickets{job="greenroom", instance="a"}'
        values: 500x4 800x5
      - series: 'greenroom_cluster_max_tickets{job="greenroom", instance="a"}'
        values: 1000x10
      - series: 'greenroom_cluster_tickets{job="greenroom", instance="b"}'
        values: 500x4 800x5
      - series: 'greenroom_cluster_max_tickets{job="greenroom", instance="b"}'
        values: 1000x10
    alert_rule_test:
      - eval_time: 4m
        alertname: GreenroomNearlyFull
        exp_alerts: []
      - eval_time: 8m
        alertname: GreenroomNearlyFull
        exp_alerts:
          - exp_labels: { job: greenroom, severity: critical }
            exp_annotations: { summary: "The cluster holds 80% of max_tickets." }

  - name: a region runs out of servers, and another fails now and then
    interval: 1m
    input_series:
      - series: 'greenroom_queue_short_of_servers{job="greenroom", instance="a", mode="duel", region="eu"}'
        values: 1x9
      - series: 'greenroom_queue_short_of_servers{job="greenroom", instance="b", mode="duel", region="eu"}'
        values: 1x9
      - series: 'greenroom_queue_short_of_servers{job="greenroom", instance="a", mode="duel", region="us"}'
        values: 0 1 0 1 0 1
      - series: 'greenroom_queue_short_of_servers{job="greenroom", instance="b", mode="duel", region="us"}'
        values: 0 1 0 1 0 1
    alert_rule_test:
      - eval_time: 5m
        alertname: GreenroomShortOfServers
        exp_alerts:
          - exp_labels: { job: greenroom, mode: duel, region: eu, severity: critical }
            exp_annotations: { summary: "duel (eu) gets no game servers." }

  - name: a deep queue stalls, while a deep one matches and a shallow one is idle
    interval: 1m
    input_series:
      - series: 'greenroom_queue_waiting{job="greenroom", instance="a", mode="duel", region="eu"}'
        values: 250x9
      - series: 'greenroom_queue_waiting{job="greenroom", instance="b", mode="duel", region="eu"}'
        values: 250x9
      - series: 'greenroom_queue_matches_total{job="greenroom", instance="a", mode="duel", region="eu"}'
        values: 7x9
      - series: 'greenroom_queue_matches_total{job="greenroom", instance="b", mode="duel", region="eu"}'
        values: 7x9
      - series: 'greenroom_queue_waiting{job="greenroom", instance="a", mode="duel", region="us"}'
        values: 900x9
      - series: 'greenroom_queue_waiting{job="greenroom", instance="b", mode="duel", region="us"}'
        values: 900x9
      - series: 'greenroom_queue_matches_total{job="greenroom", instance="a", mode="duel", region="us"}'
        values: 0+5x9
      - series: 'greenroom_queue_matches_total{job="greenroom", instance="b", mode="duel", region="us"}'
        values: 0+5x9
      - series: 'greenroom_queue_waiting{job="greenroom", instance="a", mode="duel", region="asia"}'
        values: 150x9
      - series: 'greenroom_queue_waiting{job="greenroom", instance="b", mode="duel", region="asia"}'
        values: 150x9
      - series: 'greenroom_queue_matches_total{job="greenroom", instance="a", mode="duel", region="asia"}'
        values: 0x9
      - series: 'greenroom_queue_matches_total{job="greenroom", instance="b", mode="duel", region="asia"}'
        values: 0x9
    alert_rule_test:
      - eval_time: 8m
        alertname: GreenroomQueueStalled
        exp_alerts:
          - exp_labels: { job: greenroom, mode: duel, region: eu, severity: critical }
            exp_annotations: { summary: "250 tickets wait in duel (eu), and none is matched." }

  - name: waits grow long
    interval: 1m
    input_series:
      - series: 'greenroom_queue_wait_seconds_bucket{job="greenroom", instance="a", mode="duel", region="eu", le="120"}'
        values: 0+80x30
      - series: 'greenroom_queue_wait_seconds_bucket{job="greenroom", instance="b", mode="duel", region="eu", le="120"}'
        values: 0+80x30
      - series: 'greenroom_queue_wait_seconds_bucket{job="greenroom", instance="a", mode="duel", region="eu", le="300"}'
        values: 0+100x30
      - series: 'greenroom_queue_wait_seconds_bucket{job="greenroom", instance="b", mode="duel", region="eu", le="300"}'
        values: 0+100x30
      - series: 'greenroom_queue_wait_seconds_bucket{job="greenroom", instance="a", mode="duel", region="eu", le="+Inf"}'
        values: 0+100x30
      - series: 'greenroom_queue_wait_seconds_bucket{job="greenroom", instance="b", mode="duel", region="eu", le="+Inf"}'
        values: 0+100x30
      - series: 'greenroom_queue_wait_seconds_bucket{job="greenroom", instance="a", mode="duel", region="us", le="120"}'
        values: 0+95x30
      - series: 'greenroom_queue_wait_seconds_bucket{job="greenroom", instance="b", mode="duel", region="us", le="120"}'
        values: 0+95x30
      - series: 'greenroom_queue_wait_seconds_bucket{job="greenroom", instance="a", mode="duel", region="us", le="300"}'
        values: 0+100x30
      - series: 'greenroom_queue_wait_seconds_bucket{job="greenroom", instance="b", mode="duel", region="us", le="300"}'
        values: 0+100x30
      - series: 'greenroom_queue_wait_seconds_bucket{job="greenroom", instance="a", mode="duel", region="us", le="+Inf"}'
        values: 0+100x30
      - series: 'greenroom_queue_wait_seconds_bucket{job="greenroom", instance="b", mode="duel", region="us", le="+Inf"}'
        values: 0+100x30
    alert_rule_test:
      - eval_time: 25m
        alertname: GreenroomLongWaits
        exp_alerts:
          - exp_labels: { job: greenroom, mode: duel, region: eu, severity: warning }
            exp_annotations: { summary: "One in ten waits over two minutes in duel (eu)." }

  - name: tickets expire
    interval: 1m
    input_series:
      - series: 'greenroom_queue_tickets_ended_total{job="greenroom", instance="a", mode="duel", region="eu", outcome="matched"}'
        values: 0+75x30
      - series: 'greenroom_queue_tickets_ended_total{job="greenroom", instance="b", mode="duel", region="eu", outcome="matched"}'
        values: 0+75x30
      - series: 'greenroom_queue_tickets_ended_total{job="greenroom", instance="a", mode="duel", region="eu", outcome="expired"}'
        values: 0+25x30
      - series: 'greenroom_queue_tickets_ended_total{job="greenroom", instance="b", mode="duel", region="eu", outcome="expired"}'
        values: 0+25x30
      - series: 'greenroom_queue_tickets_ended_total{job="greenroom", instance="a", mode="duel", region="us", outcome="matched"}'
        values: 0+93x30
      - series: 'greenroom_queue_tickets_ended_total{job="greenroom", instance="b", mode="duel", region="us", outcome="matched"}'
        values: 0+93x30
      - series: 'greenroom_queue_tickets_ended_total{job="greenroom", instance="a", mode="duel", region="us", outcome="expired"}'
        values: 0+7x30
      - series: 'greenroom_queue_tickets_ended_total{job="greenroom", instance="b", mode="duel", region="us", outcome="expired"}'
        values: 0+7x30
    alert_rule_test:
      - eval_time: 25m
        alertname: GreenroomTicketsExpiring
        exp_alerts:
          - exp_labels: { job: greenroom, mode: duel, region: eu, severity: warning }
            exp_annotations: { summary: "25% of tickets expire in duel (eu)." }

  - name: one side keeps winning
    interval: 1m
    input_series:
      - series: 'greenroom_queue_uneven_bands{job="greenroom", instance="a", mode="duel", region="eu"}'
        values: 2x40
      - series: 'greenroom_queue_uneven_bands{job="greenroom", instance="b", mode="duel", region="eu"}'
        values: 2x40
      - series: 'greenroom_queue_uneven_bands{job="greenroom", instance="a", mode="duel", region="us"}'
        values: 0x40
      - series: 'greenroom_queue_uneven_bands{job="greenroom", instance="b", mode="duel", region="us"}'
        values: 0x40
    alert_rule_test:
      - eval_time: 20m
        alertname: GreenroomUnevenSides
        exp_alerts: []
      - eval_time: 35m
        alertname: GreenroomUnevenSides
        exp_alerts:
          - exp_labels: { job: greenroom, mode: duel, region: eu, severity: info }
            exp_annotations: { summary: "One side wins too often in duel (eu)." }

  - name: a journal fills
    interval: 1m
    input_series:
      - series: 'greenroom_cluster_journal_bytes{job="greenroom", instance="a"}'
        values: 10 20 30x4 34x5
      - series: 'greenroom_cluster_journal_limit_bytes{job="greenroom", instance="a"}'
        values: 100x12
      - series: 'greenroom_cluster_journal_full{job="greenroom", instance="a"}'
        values: 0x6 1x5
      - series: 'greenroom_cluster_journal_bytes{job="greenroom-unmeasured", instance="b"}'
        values: 5x12
      - series: 'greenroom_cluster_journal_limit_bytes{job="greenroom-unmeasured", instance="b"}'
        values: 0x12
    alert_rule_test:
      - eval_time: 3m
        alertname: GreenroomJournalFilling
        exp_alerts: []
      - eval_time: 5m
        alertname: GreenroomJournalFilling
        exp_alerts:
          - exp_labels: { job: greenroom, severity: warning }
            exp_annotations: { summary: "The journal takes up 30% of its store." }
      - eval_time: 5m
        alertname: GreenroomJournalFull
        exp_alerts: []
      - eval_time: 9m
        alertname: GreenroomJournalFull
        exp_alerts:
          - exp_labels: { job: greenroom, severity: critical }
            exp_annotations:
              summary: New tickets are refused, because the journal nears the limit of its store.

  - name: history goes down, and comes back with a gap
    interval: 1m
    input_series:
      - series: 'greenroom_cluster_history_down{job="greenroom", instance="a"}'
        values: 0x2 1x5 0x80
      - series: 'greenroom_cluster_history_behind_seconds{job="greenroom", instance="a"}'
        values: 0x2 60+60x5 0x80
      - series: 'greenroom_cluster_history_lost_events_total{job="greenroom", instance="a"}'
        values: 7x8 507x80
    alert_rule_test:
      - eval_time: 2m
        alertname: GreenroomHistoryDown
        exp_alerts: []
      - eval_time: 5m
        alertname: GreenroomHistoryDown
        exp_alerts:
          - exp_labels: { job: greenroom, severity: critical }
            exp_annotations:
              summary: History cannot be written. Matching goes on, but a long outage leaves a gap.
      - eval_time: 3m
        alertname: GreenroomHistoryBehind
        exp_alerts: []
      - eval_time: 6m
        alertname: GreenroomHistoryBehind
        exp_alerts:
          - exp_labels: { job: greenroom, severity: warning }
            exp_annotations: { summary: "History is 4m 0s behind." }
      - eval_time: 8m
        alertname: GreenroomHistoryGap
        exp_alerts: []
      - eval_time: 10m
        alertname: GreenroomHistoryGap
        exp_alerts:
          - exp_labels: { job: greenroom, severity: warning }
            exp_annotations: { summary: "History has a gap of 500 events." }
      - eval_time: 75m
        alertname: GreenroomHistoryGap
        exp_alerts: []
