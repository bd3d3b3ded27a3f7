# For 'promtool test rules'.
rule_files:
  - ../../examples/fleet/keybus.rules.yml
# promtool lets a query load 10,000 samples, and a week of the recorded rule has more at one a minute.
evaluation_interval: 4m

tests:
  - interval: 1m
    input_series:
      - series: keybus_findings{code="device_missing",instance="unplugged"}
        values: 0x10 1x60
      - series: keybus_findings{code="device_missing",instance="replugged"}
        values: 0x10 1 1 0x60
      - series: keybus_lines_total{device="Scanner",instance="worn"}
        values: 0+10x70
      - series: keybus_drops_total{device="Scanner",code="not_accepted",instance="worn"}
        values: 0x20 0+2x50
      - series: keybus_lines_total{device="Scanner",instance="busy"}
        values: 0+100x70
      - series: keybus_drops_total{device="Scanner",code="not_accepted",instance="busy"}
        values: 0+1x70
      - series: keybus_up{instance="down"}
        values: 1x10 0x60
    alert_rule_test:
      - {eval_time: 10m, alertname: KeybusScannerMissing}
      - {eval_time: 20m, alertname: KeybusDropsRising}
      - eval_time: 20m
        alertname: KeybusScannerMissing
        exp_alerts:
          - exp_labels: {code: device_missing, instance: unplugged}
            exp_annotations: {summary: A scanner of unplugged is not plugged in. 'keybus status' there names it.}
      - eval_time: 60m
        alertname: KeybusDropsRising
        exp_alerts:
          - exp_labels: {device: Scanner, instance: worn}
            exp_annotations: {summary: Scanner of worn drops over 5% of its scans.}
      - eval_time: 20m
        alertname: KeybusBroken
        exp_alerts:
          - exp_labels: {instance: down}
            exp_annotations: {summary: down can't do its job. 'keybus status' there says how to mend it.}

  - interval: 1m
    input_series:
      - series: keybus_up{instance="well"}
        values: 1x3000
      - series: keybus_up{instance="dead"}
        values: 1x10 stale
      - series: keybus_up{instance="rebooted"}
        values: 1x117 stale _x3 1x2900
      - series: node_textfile_mtime_seconds{file="/var/lib/prometheus/node-exporter/keybus.prom",instance="frozen"}
        values: 0+60x10 600x200
      - series: node_textfile_mtime_seconds{file="/var/lib/prometheus/node-exporter/keybus.prom",instance="wrong-clock"}
        values: -9000+60x200
      - series: node_textfile_mtime_seconds{file="/var/lib/prometheus/node-exporter/apt.prom",instance="well"}
        values: 0x200
    alert_rule_test:
      - {eval_time: 10m, alertname: KeybusSilent}
      - {eval_time: 12m, alertname: KeybusFiguresFrozen}
      - eval_time: 2h
        alertname: KeybusSilent
        exp_alerts: &dead
          - exp_labels: {instance: dead}
            exp_annotations: {summary: "dead no longer reports. The box, its node_exporter or its file of figures is gone."}
      - {eval_time: 48h, alertname: KeybusSilent, exp_alerts: *dead}
      - eval_time: 25m
        alertname: KeybusFiguresFrozen
        exp_alerts:
          - exp_labels: {file: /var/lib/prometheus/node-exporter/keybus.prom, instance: frozen}
            exp_annotations: {summary: The figures of frozen are old. 'journalctl -u keybus-metrics' there says why.}

  # Eight days after their last reports.
  - interval: 4m
    input_series:
      - series: keybus_up{instance="dead"}
        values: 1x10 stale
      - series: up{instance="dead"}
        values: 1x10 0x2900
      - series: keybus_up{instance="retired"}
        values: 1x10 stale
      - series: up{instance="retired"}
        values: 1x10 0x10 stale
      - series: up{instance="no-till"}
        values: 0x2900
    alert_rule_test:
      - {eval_time: 8d, alertname: KeybusSilent, exp_alerts: *dead}

  # A scrape seldom falls on the end of the hour, and only then does increase() extrapolate.
  - interval: 47s
    input_series:
      - series: keybus_lines_total{device="Scanner",instance="two"}
        values: 10x150
      - series: keybus_drops_total{device="Scanner",code="unfinished",instance="two"}
        values: 1x80 3x70
      - series: keybus_lines_total{device="Scanner",instance="three"}
        values: 10x150
      - series: keybus_drops_total{device="Scanner",code="unfinished",instance="three"}
        values: 1x80 4x70
      - series: keybus_lines_unread_total{instance="stalled"}
        values: 0x80 1x70
      - series: keybus_lines_unread_total{instance="long-ago"}
        values: 3000x150
    alert_rule_test:
      - eval_time: 90m
        alertname: KeybusDropsRising
        exp_alerts:
          - exp_labels: {device: Scanner, instance: three}
            exp_annotations: {summary: Scanner of three drops over 5% of its scans.}
      - eval_time: 90m
        alertname: KeybusScansUnread
        exp_alerts:
          - exp_labels: {instance: stalled}
            exp_annotations: {summary: A stalled reader on stalled has lost scans.}
