# Alerting rules for the Prometheus server that scrapes your boxes.
groups:
  - name: keybus
    rules:
      # Remembers each box that has ever reported, for as long as it is one of the server's targets.
      - record: instance:keybus_expected
        expr: |
          group by (job, instance) (keybus_up or last_over_time(instance:keybus_expected[7d])) and on (job, instance) up
      # A box that is dead, or whose file is gone or empty, has no figures at all. To retire one, take it out of the
      # targets. Its alarm then ends a week after its last report, since discovery may have dropped a box that has died.
      - alert: KeybusSilent
        expr: |
          group by (job, instance) (instance:keybus_expected or present_over_time(keybus_up[7d]))
            unless on (job, instance) keybus_up
        for: 5m
        annotations:
          summary: "{{ $labels.instance }} no longer reports. The box, its node_exporter or its file of figures is gone."

      # node_exporter goes on serving the last file. This asks whether the file changes, since a box's clock may be wrong.
      - alert: KeybusFiguresFrozen
        expr: changes(node_textfile_mtime_seconds{file=~"(.*/)?keybus.prom"}[5m]) == 0
        for: 5m
        annotations:
          summary: The figures of {{ $labels.instance }} are old. 'journalctl -u keybus-metrics' there says why.

      - alert: KeybusScannerMissing
        expr: keybus_findings{code="device_missing"} > 0
        for: 5m
        annotations:
          summary: A scanner of {{ $labels.instance }} is not plugged in. 'keybus status' there names it.

      # Some drops are usual. This asks for more than one scan in twenty, and for more than two drops.
      # increase() extrapolates to the ends of its range, so two drops come out as a little more than 2.
      - alert: KeybusDropsRising
        expr: |
          round(sum without (code) (increase(keybus_drops_total[1h]))) > 2
          and
          sum without (code) (increase(keybus_drops_total[1h]))
            / (sum without (code) (increase(keybus_drops_total[1h])) + increase(keybus_lines_total[1h])) > 0.05
        for: 10m
        annotations:
          summary: "{{ $labels.device }} of {{ $labels.instance }} drops over 5% of its scans."

      # The finding reader_stalled may be over before it has lasted long enough for KeybusBroken.
      - alert: KeybusScansUnread
        expr: increase(keybus_lines_unread_total[1h]) > 0
        annotations:
          summary: A stalled reader on {{ $labels.instance }} has lost scans.

      - alert: KeybusBroken
        expr: keybus_up == 0 or keybus_problems > 0 or keybus_findings{code!="device_missing"} > 0
        for: 5m
        annotations:
          summary: "{{ $labels.instance }} can't do its job. 'keybus status' there says how to mend it."
