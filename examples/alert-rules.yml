# Prometheus rules for the gauges of "renewals --prometheus". Run it every few hours, and have the node
# exporter's textfile collector read the result. Move the file into place whatever the exit code is:
#
#   terraform-provider-shared renewals --prometheus > renewals.tmp; mv renewals.tmp "$TEXTFILE_DIR/renewals.prom"
groups:
  - name: certificate-renewals
    rules:
      # The first three fire once for each owner, or with no owner if nobody claims the certificate's records.
      - alert: CertificateWillNotRenew
        expr: >
          shared_certificate_owner and on (arn) shared_certificate_renewal_verdict{verdict="will_fail"} == 1
          or on (arn) shared_certificate_renewal_verdict{verdict="will_fail"} == 1
        labels:
          severity: warning
        annotations:
          summary: The certificate for {{ $labels.domain }} will fail to renew.
          description: "Run: terraform-provider-shared explain {{ $labels.arn }}"

      - alert: CertificateRenewalUnknown
        expr: >
          shared_certificate_owner and on (arn) shared_certificate_renewal_verdict{verdict="unknown"} == 1
          or on (arn) shared_certificate_renewal_verdict{verdict="unknown"} == 1
        labels:
          severity: warning
        annotations:
          summary: Nothing shows that the certificate for {{ $labels.domain }} will renew.
          description: "Run: terraform-provider-shared explain {{ $labels.arn }}"

      - alert: CertificateExpiresSoon
        expr: >
          (shared_certificate_owner or on (arn) shared_certificate_in_use)
          and on (arn) shared_certificate_in_use == 1
          and on (arn) shared_certificate_renewal_problem{kind=~"expires_soon|certificate_expired"}
        labels:
          severity: critical
        annotations:
          summary: The certificate for {{ $labels.domain }} is in use, and is about to expire or has.
          description: "Run: terraform-provider-shared explain {{ $labels.arn }}"

      - alert: RenewalCheckIncomplete
        expr: shared_renewals_complete == 0
        for: 12h
        labels:
          severity: warning
        annotations:
          summary: Some accounts, regions, zones or names could not be checked.
          description: Standard error of the renewals command says which.

      - alert: RenewalCheckNotRunning
        expr: time() - shared_renewals_last_run_timestamp_seconds > 2 * 86400 or absent(shared_renewals_last_run_timestamp_seconds)
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Nothing has checked the renewals of certificates lately.
          description: Check the job that runs the renewals command.
