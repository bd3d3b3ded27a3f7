# For 'promtool test rules'.
rule_files:
  - ../../examples/fleet/keybus.rules.yml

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
