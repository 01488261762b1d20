package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo/parallel"

	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
)

const centralRole = "--dns-role=arn:aws:iam::111111111111:role/dns"

var nightly = [][]string{{"repair", "--yes"}, {"sweep", "--yes"}, {"audit"}}

// addAccounts gives each 18 regions, and 50 certificates in use in three of them, with claims in 100 central zones.
func (r *rig) addAccounts(count int) (accounts []awssim.Account, err error) {
	for _, unrelated := range r.Certificates() {
		r.DeleteCertificate(unrelated)
	}
	r.DeleteZone(r.zone)
	zones := r.createZones(100)
	for n := range count {
		account := awssim.Account(fmt.Sprint(200000000000 + n))
		accounts = append(accounts, account)
		r.EnableRegion(account, "eu-south-1")
		for i := range 50 {
			site, region := (n*50+i)%len(zones), []string{"us-east-1", "eu-west-1", "us-west-2"}[i%3]
			spec := awssim.CertificateSpec{
				Names: []string{fmt.Sprintf("app%d.site%d.example", n, site)}, Account: account, Region: region,
			}
			_, id, _ := strings.Cut(r.addServing(spec), "/")
			proof := spec.Record(spec.Names[0])
			header := fmt.Sprintf(`"v=shared1 rev=aaaaaaaa origin=created target=%.4x account=%s"`,
				sha256.Sum256([]byte(strings.TrimSuffix(proof.Value, "."))), ledger.NewAccountTag(string(account)))
			claim := fmt.Sprintf(`"owner=bench claim=aaaaaaaa cert=%s"`, ledger.NewCertRef(region, id))
			err = errors.Join(err, r.Change(zones[site],
				awssim.Change{Action: awssim.Create, Set: awssim.NewSet(proof.Name, proof.Type, 300, proof.Value)},
				awssim.Change{Action: awssim.Create, Set: awssim.NewSet("_claims."+proof.Name, "TXT", 60, header, claim)}))
		}
	}
	return accounts, err
}

func organization(b *bench, r *rig) error {
	_, err := r.addAccounts(100)
	for i, arn := range r.Certificates() {
		if i%250 == 0 { // Its preview is lost.
			r.DeleteCertificate(arn)
		}
	}
	for _, command := range nightly {
		spent, failure := r.command("in 101 accounts", append(command, "--organization=certificates", centralRole)...)
		work := fmt.Sprintf("`%s --organization` of 100 accounts, 5,000 certificates and 100 zones", command[0])
		b.rows, err = append(b.rows, row{work: work, shared: spent}), errors.Join(err, failure)
	}
	b.notes = append(b.notes, "The aim for the three commands of a night is under 90 s in all, and 300 MB each.")
	return err
}

// perAccount compares requests only, so its simulator has no delay and no rate limit.
func perAccount(b *bench) error {
	sim, err := awssim.Start(awssim.Options{})
	if err != nil {
		return err
	}
	defer sim.Close()
	r := &rig{Server: sim, bench: b, zone: sim.CreateZone(awssim.ZoneSpec{Name: "example.com"})}
	accounts, err := r.addAccounts(10)
	count := func(lines ...[]string) int {
		before := len(sim.Calls("route53:*"))
		err = errors.Join(append(parallel.Map(lines, func(line []string, _ int) error {
			return b.kit.Open(b.dir, sim.Environment()).Command(b.kit.Provider, append(line, centralRole)...).Run()
		}), err)...)
		return len(sim.Calls("route53:*")) - before
	}
	var whole, each [][]string
	var roles []string
	for _, command := range nightly {
		whole = append(whole, append(command, "--organization=certificates"))
	}
	for _, account := range accounts {
		role := fmt.Sprintf("--role=arn:aws:iam::%s:role/certificates", account)
		roles = append(roles, role)
		for _, command := range []string{"repair", "protect", "sweep"} {
			each = append(each, []string{command, "--yes", role})
		}
	}
	each = append(each, append([]string{"renewals"}, roles...), append([]string{"audit"}, roles...))
	b.notes = append(b.notes, fmt.Sprintf("For 10 accounts, a night makes %d requests to Route 53 with --organization, "+
		"and %d with commands for each account.", count(whole...), count(each...)))
	return err
}
