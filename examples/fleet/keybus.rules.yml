# Alerting rules for the Prometheus server that scrapes your boxes.
groups:
  - name: keybus
    rules:
      - alert: KeybusScannerMissing
        expr: keybus_findings{code="device_missing"} > 0
        for: 5m
        annotations:
          summary: A scanner of {{ $labels.instance }} is not plugged in. 'keybus status' there names it.

      # Some drops are usual. This asks for more than one scan in twenty, and for more than two drops.
      - alert: KeybusDropsRising
        expr: |
          sum without (code) (increase(keybus_drops_total[1h])) > 2
          and
          sum without (code) (increase(keybus_drops_total[1h]))
            / (sum without (code) (increase(keybus_drops_total[1h])) + increase(keybus_lines_total[1h])) > 0.05
        for: 10m
        annotations:
          summary: "{{ $labels.device }} of {{ $labels.instance }} drops over 5% of its scans."

      - alert: KeybusBroken
        expr: keybus_up == 0 or keybus_problems > 0 or keybus_findings{code!="device_missing"} > 0
        for: 5m
        annotations:
          summary: "{{ $labels.instance }} can't do its job. 'keybus status' there says how to mend it."
