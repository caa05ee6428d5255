# Example rules for Prometheus. They expect the jobs "cleave-node" and "cleave-control-plane".
groups:
  - name: cleave
    rules:
      - alert: CleaveShardsUnavailable
        expr: cleave_shards_unavailable > 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: "{{ $value }} shards cannot serve. The console's overview says why."}
      - alert: CleaveHasNoLeader
        expr: absent(cleave_leader == 1)
        for: 1m
        labels: {severity: page}
        annotations: {summary: "No control plane leads, so no failover can happen. Check them and their database."}
      - alert: CleaveRequestsFail
        expr: >-
          sum(rate(cleave_http_requests_seconds_count{status=~"5..|429"}[5m]))
          / sum(rate(cleave_http_requests_seconds_count[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $value | humanizePercentage }} of requests fail or are turned away."}
      - alert: CleaveWritesFail
        # A bulk answers 200 even if all of its items fail, so the rule above cannot see these.
        expr: >-
          sum(rate(cleave_write_items_total{outcome="failed"}[5m]))
          / sum(rate(cleave_write_items_total[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $value | humanizePercentage }} of writes fail or are turned away."}
      - alert: CleaveDiskNearlyFull
        expr: cleave_disk_free_bytes / cleave_disk_size_bytes < 0.1
        for: 5m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} has under a tenth of its disk free."}
      - alert: CleaveNodeDown
        expr: cleave_nodes - cleave_nodes_live > 0
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "{{ $value }} nodes are down."}
      - alert: CleaveCopiesMissing
        expr: cleave_cores_missing > 0
        for: 30m
        labels: {severity: ticket}
        annotations: {summary: "{{ $value }} copies are missing or out of sync."}
      - alert: CleaveFailsOverOften
        expr: changes(cleave_failovers_total[1h]) > 3
        labels: {severity: ticket}
        annotations: {summary: "Primaries keep failing over. Look for pauses, swapping or a bad link."}
      - alert: CleaveOperationFailed
        expr: increase(cleave_operations_ended_seconds_count{state="failed"}[15m]) > 0
        labels: {severity: ticket}
        annotations: {summary: "An operation failed. The console's history has its reason."}
      - alert: CleaveSnapshotFailed
        expr: increase(cleave_snapshots_ended_seconds_count{state="failed"}[1h]) > 0
        labels: {severity: ticket}
        annotations: {summary: "A snapshot failed or was aborted on {{ $labels.instance }}. Its log has the reason."}
      - alert: CleaveBackupIsLate
        expr: min by (policy) (cleave_snapshots_policy_missed_runs) > 0
        for: 6h
        labels: {severity: ticket}
        annotations: {summary: "The policy {{ $labels.policy }} has had no good snapshot since it was due. GET /_slm/policy has the reason."}
      - alert: CleaveSnapshotsStopped
        expr: >-
          sum(increase(cleave_snapshots_ended_seconds_count{state="success"}[2d])) == 0
          and sum(increase(cleave_snapshots_ended_seconds_count{state="success"}[14d])) > 0
        labels: {severity: ticket}
        annotations: {summary: "No snapshot has succeeded for two days."}
      - alert: CleaveRepositoryDamaged
        expr: increase(cleave_snapshots_repaired_parts_total[1h]) > 0
        labels: {severity: ticket}
        annotations: {summary: "A snapshot replaced damaged parts. Files that only older snapshots need may be damaged too."}
      - alert: CleaveReplicasLag
        expr: cleave_replication_lag_seconds > 30
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "Replicas of the primaries on {{ $labels.instance }} search old data."}
      - alert: CleaveStandbyLags
        expr: cleave_following_lag_seconds > 60
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "A follower on {{ $labels.instance }} is behind its leader. GET /_ccr/stats says why."}
      - alert: CleaveSearchesAreSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(cleave_search_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "One search in twenty takes over a second. The slow-search log shows which."}
      - alert: CleaveRunsOutOfFiles
        expr: process_files_open_files{job="cleave-node"} / process_files_max_files > 0.8
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} uses most of its file descriptors."}
