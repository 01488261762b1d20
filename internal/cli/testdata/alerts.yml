# For "promtool test rules". The clock starts at zero.
rule_files: [../../../examples/alert-rules.yml]
evaluation_interval: 1h
tests:
  - interval: 1h
    input_series:
      - { series: 'shared_certificate_renewal_verdict{arn="a",domain="a.example",verdict="will_fail"}', values: 1x60 }
      - { series: 'shared_certificate_renewal_verdict{arn="b",domain="b.example",verdict="will_fail"}', values: 0x60 }
      - { series: 'shared_certificate_renewal_verdict{arn="c",domain="c.example",verdict="unknown"}', values: 1x60 }
      - { series: 'shared_certificate_renewal_problem{arn="a",domain="a.example",kind="expires_soon"}', values: _x24 1x36 }
      - { series: 'shared_certificate_renewal_problem{arn="b",domain="b.example",kind="expires_soon"}', values: 1x60 }
      - { series: 'shared_certificate_owner{arn="a",domain="a.example",owner="web"}', values: 1x60 }
      - { series: 'shared_certificate_owner{arn="b",domain="b.example",owner="shop"}', values: 1x60 }
      - { series: 'shared_certificate_in_use{arn="a",domain="a.example"}', values: 1x60 }
      - { series: 'shared_certificate_in_use{arn="b",domain="b.example"}', values: 0x60 }
      - { series: shared_renewals_complete, values: 0x60 }
      - { series: shared_renewals_last_run_timestamp_seconds, values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname, arn, owner) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - { labels: '{alertname="CertificateWillNotRenew",arn="a",owner="web"}', value: 1 }
          - { labels: '{alertname="CertificateRenewalUnknown",arn="c"}', value: 1 }
      - expr: count by (alertname, arn, owner) (ALERTS{alertstate="firing"})
        eval_time: 55h
        exp_samples:
          - { labels: '{alertname="CertificateWillNotRenew",arn="a",owner="web"}', value: 1 }
          - { labels: '{alertname="CertificateRenewalUnknown",arn="c"}', value: 1 }
          - { labels: '{alertname="CertificateExpiresSoon",arn="a",owner="web"}', value: 1 }
          - { labels: '{alertname="RenewalCheckIncomplete"}', value: 1 }
          - { labels: '{alertname="RenewalCheckNotRunning"}', value: 1 }
