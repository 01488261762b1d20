package cli

import (
	"io"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/renewal"
)

// writeMetrics prints the result of renewals in Prometheus's text format. The names are part of the user interface.
func writeMetrics(stdout io.Writer, certificates []judgedCertificate, run outcome) error {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		vector := prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: "shared", Name: name, Help: help}, labels)
		registry.MustRegister(vector)
		return vector
	}
	perCertificate := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return gauge("certificate_"+name, help, append([]string{"arn", "account", "region", "domain"}, labels...)...)
	}
	var (
		verdicts = perCertificate("renewal_verdict", "1 for the certificate's verdict, and 0 for the others.", "verdict")
		problems = perCertificate("renewal_problem", "1 for each kind of problem that the certificate has.", "kind")
		owners   = perCertificate("owner", "1 for each owner who claims the certificate's records.", "owner")
		inUse    = perCertificate("in_use", "1 if the certificate is in use or exported.")
		expiry   = perCertificate("expiry_timestamp_seconds", "When the certificate expires.")
		start    = perCertificate("renewal_start_timestamp_seconds", "When ACM starts to renew the certificate.")
	)
	for _, c := range certificates {
		set := func(vector *prometheus.GaugeVec, value float64, labels ...string) {
			identity := []string{c.ARN, c.Account, string(c.Region), c.firstName()}
			vector.WithLabelValues(append(identity, labels...)...).Set(value)
		}
		for _, verdict := range renewal.Verdicts {
			set(verdicts, oneIf(verdict == c.Verdict), string(verdict))
		}
		for _, problem := range c.Problems {
			set(problems, 1, string(problem.Kind))
		}
		for _, owner := range c.Owners {
			set(owners, 1, owner.String())
		}
		set(inUse, oneIf(c.InUse || c.Exported))
		if c.Expires != nil {
			set(expiry, float64(c.Expires.at.Unix()))
		}
		if c.RenewalStart != nil {
			set(start, float64(c.RenewalStart.at.Unix()))
		}
	}
	perRun := func(name, help string) prometheus.Gauge { return gauge("renewals_"+name, help).WithLabelValues() }
	perRun("complete", "1 if the run saw everything that it needed.").Set(oneIf(len(run.gaps) == 0))
	perRun("last_run_timestamp_seconds", "When the run ended.").SetToCurrentTime()
	perRun("checked_accounts", "The accounts that the run checked.").Set(float64(len(run.checked.Accounts)))
	perRun("checked_zones", "The zones that the run checked.").Set(float64(run.checked.Zones))
	perRun("checked_certificates", "The certificates that the run checked.").Set(float64(run.checked.Certificates))
	perRun("resolver_off", "1 if the resolver's checks were skipped.").Set(oneIf(run.resolverOff))

	families, err := registry.Gather()
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(stdout, family); err != nil {
			return err
		}
	}
	return err
}

func oneIf(condition bool) float64 { return lo.Ternary(condition, 1.0, 0) }
