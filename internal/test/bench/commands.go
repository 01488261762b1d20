package main

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-shared/internal/aws/auth"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/tfrun"
)

func (r *rig) addServing(spec awssim.CertificateSpec) string {
	arn := r.RequestCertificate(spec)
	r.SetStatus(arn, awssim.Issued, "")
	r.SetInUse(arn, true)
	return arn
}

// command measures one of the binary's own commands, which must end cleanly and print what is wanted.
func (r *rig) command(wanted string, args ...string) (cost, error) {
	return r.measure(func() error {
		kit := r.bench.kit
		output, err := kit.Open(r.bench.dir, r.Environment()).Command(kit.Provider, args...).CombinedOutput()
		if err != nil || !strings.Contains(string(output), wanted) {
			return fmt.Errorf("%s ended with %w, and printed: %s", args[0], err, output[max(0, len(output)-2000):])
		}
		return nil
	})
}

// renewals covers 20 accounts whose zones are in a central one. All certificates of an
// account are in one region, which is the slowest case.
func renewals(b *bench, r *rig) error {
	r.DeleteZone(r.zone)
	zones := r.createZones(100)
	args := []string{"renewals", "--dns-role", fmt.Sprintf("arn:aws:iam::%s:role/dns", awssim.DefaultAccount)}
	for n := range 20 {
		account := awssim.Account(fmt.Sprint(200000000000 + n))
		args = append(args, "--role", fmt.Sprintf("arn:aws:iam::%s:role/certificates", account))
		for i, zone := range zones {
			spec := awssim.CertificateSpec{Names: []string{fmt.Sprintf("app%d.site%d.example", n, i)}, Account: account}
			proof := spec.Record(spec.Names[0])
			set := awssim.NewSet(proof.Name, proof.Type, 300, proof.Value)
			if err := r.Change(zone, awssim.Change{Action: awssim.Create, Set: set}); err != nil {
				return err
			}
			r.addServing(spec)
		}
	}
	spent, err := r.command("Certificates: 2000 will renew.", args...)
	b.rows = append(b.rows, row{work: "`renewals` of 20 accounts, 2,000 certificates and 100 zones", shared: spent})
	b.notes = append(b.notes, fmt.Sprintf("The aim for renewals is under 30 s and 150 MB. It asked the resolver %d "+
		"times.", r.Queries()))
	return err
}

// healthyPlan counts what the verdict on one certificate adds to a plan of its 100 records.
func healthyPlan(b *bench, r *rig) error {
	var spec awssim.CertificateSpec
	var records []string
	for i := range 100 {
		spec.Names = append(spec.Names, fmt.Sprintf("app%d.example.com", i))
		proof := spec.Record(spec.Names[i])
		records = append(records, fmt.Sprintf("%q = %q", proof.Name, proof.Value))
	}
	w, err := r.workspace(tfrun.RequiredProviders + fmt.Sprintf(`resource "shared_validation_record" "bench" {
  for_each        = { %s }
  zone_id         = var.zone_id
  name            = each.key
  value           = each.value
  certificate_arn = %q
}`, strings.Join(records, ", "), r.addServing(spec)))
	if err != nil {
		return err
	}
	if _, err := w.Run(steps[0]...); err != nil {
		return err
	}
	toACM, queries := len(r.Calls("acm:*")), r.Queries()
	planned, err := r.run(w, steps[1])
	b.rows = append(b.rows, row{work: "plan 100 records of one certificate", shared: planned})
	b.notes = append(b.notes, fmt.Sprintf("The plan of one certificate's records made %d requests to Route 53, "+
		"%d to ACM and %d to the resolver. The aim is at most 4, 2 and 0.",
		planned.requests, len(r.Calls("acm:*"))-toACM, r.Queries()-queries))
	return err
}

// sweeps shows how the memory of a sweep grows. The simulator has no rate limits here, since they would only add time.
func sweeps(b *bench) error {
	for _, count := range []int{2500, 5000} {
		sim, err := awssim.Start(awssim.Options{})
		if err != nil {
			return err
		}
		r := &rig{Server: sim, bench: b}
		zones := r.createZones(2) // One zone holds at most 10,000 record sets.
		r.host.requests = func() int { return len(sim.Calls("route53:*")) }
		var spent cost
		if err = r.addKeptRecords(zones, count); err == nil {
			spent, err = r.command("delete the record and its sidecar", "sweep", "--yes")
		}
		sim.Close()
		if left := len(r.Records(zones[0])) + len(r.Records(zones[1])); err != nil || left > 0 {
			return fmt.Errorf("the sweep left %d record sets: %w", left, err)
		}
		work := fmt.Sprintf("`sweep` of %d records, with as many certificates and no rate limit", count)
		b.rows = append(b.rows, row{work: work, shared: spent})
	}
	b.notes = append(b.notes, "The aim for a sweep is under 150 MB, and linear growth.")
	return nil
}

// addKeptRecords adds records that have a sidecar and no claim, and as many certificates for other names.
func (r *rig) addKeptRecords(zones []awssim.ZoneID, count int) error {
	endpoints := auth.Endpoints{Route53: r.URL, ACM: r.URL, STS: r.URL, Account: r.URL}
	aws := auth.Settings{AccessKey: "bench", SecretKey: "secret", Region: "us-east-1", Endpoints: endpoints}
	engine, err := setup.Connect(context.Background(), setup.Settings{AWS: aws, Resolver: publicdns.Off})
	if err != nil {
		return err
	}
	tag := ledger.NewAccountTag(string(awssim.DefaultAccount))
	var restores []claims.Step
	for i := range count {
		site := i % len(zones)
		r.addServing(awssim.CertificateSpec{Names: []string{fmt.Sprintf("live%d.site%d.example", i, site)}})
		proof := awssim.CertificateSpec{}.Record(fmt.Sprintf("gone%d.site%d.example", i, site))
		name, target := dns.CanonicalName(proof.Name), dns.CanonicalName(proof.Value)
		zone, err := engine.Zones.Reach(context.Background(), dns.ZoneID(zones[site]), name)
		if err != nil {
			return err
		}
		record := dns.Record{Name: name, Type: dns.CNAME, Value: string(target)}
		restore := ledger.Restore{Record: record, TTL: 300, Account: tag}
		restores = append(restores, claims.Step{Zone: zone, Key: ledger.KeyOf(record), Action: restore})
	}
	for _, result := range engine.Write(context.Background(), restores) {
		if result.Err != nil {
			return result.Err
		}
	}
	return nil
}
