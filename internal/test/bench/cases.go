package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/tfrun"
)

// cases are what the flag -only chooses from.
var cases = []struct {
	name string
	run  func(*bench) error
}{
	{name: "hundred", run: hundred},
	{name: "delegated", run: onRig(delegated)},
	{name: "imports", run: onRig(imports)},
	{name: "propagation", run: propagation},
	{name: "thousand", run: thousand},
	{name: "for-each", run: forEach},
	{name: "one-resource", run: oneResource},
	{name: "large-zone", run: onRig(largeZone)},
	{name: "certificate", run: onRig(certificate)},
	{name: "contention", run: onRig(contention)},
	{name: "busy", run: onRig(busyCores)},
	{name: "values", run: values},
	{name: "zones", run: manyZones},
	{name: "older-rate", run: olderRate},
	{name: "audit", run: onRig(audit)},
	{name: "renewals", run: onRig(renewals)},
	{name: "organization", run: onRig(organization)},
	{name: "per-account", run: perAccount},
	{name: "healthy-plan", run: onRig(healthyPlan)},
	{name: "sweep", run: sweeps},
	{name: "cloudflare", run: atCloudflare},
	{name: "cloudflare-many", run: manyAtCloudflare},
	{name: "bind", run: atBIND},
}

const (
	recordName = `"_${md5("name${count.index}")}.app${count.index}.example.com"`
	// No certificate lists these records, so a target that ACM could have issued would be kept as another account's.
	// A made-up one gets the same check before its delete.
	recordValue = `"_made-up-${md5("value${count.index}")}.acm-validations.aws."`
)

func sharedRecords(count int, wait bool) string {
	return tfrun.RequiredProviders + fmt.Sprintf(`resource "shared_validation_record" "bench" {
  count                = %d
  zone_id              = var.zone_id
  name                 = %s
  value                = %s
  wait_for_propagation = %t
}`, count, recordName, recordValue, wait)
}

// recordsByForEach takes its keys from a local, since Terraform evaluates for_each again for every instance.
func recordsByForEach(count int) string {
	byKey := strings.NewReplacer("count.index", "each.key")
	return tfrun.RequiredProviders + fmt.Sprintf(`locals {
  keys = { for i in range(%d) : i => i }
}
resource "shared_validation_record" "bench" {
  for_each = local.keys
  name     = %s
  value    = %s
}`, count, byKey.Replace(recordName), byKey.Replace(recordValue))
}

func awsRecords(count int) string {
	return fmt.Sprintf(`resource "aws_route53_record" "bench" {
  count   = %d
  zone_id = var.zone_id
  name    = %s
  type    = "CNAME"
  ttl     = 300
  records = [%s]
}`, count, recordName, recordValue)
}

func floorRecords(count int) string {
	return fmt.Sprintf(`resource "terraform_data" "bench" {
  count = %d
  input = [var.zone_id, %s, %s]
}`, count, recordName, recordValue)
}

func hundred(b *bench) error {
	shared, err := b.lifecycle(sharedRecords(100, false), 200)
	floor, floorErr := b.lifecycle(floorRecords(100), 0)
	err = errors.Join(err, floorErr)
	if err == nil && b.withAWS {
		b.aws, err = b.lifecycle(awsRecords(100), 100)
	}
	b.addRows("100 records", shared, b.aws, floor)
	return errors.Join(err, b.join("100", 100))
}

// join measures the apply of a second configuration on the records of a first.
func (b *bench) join(label string, count int) error {
	r, err := b.newRig()
	if err != nil {
		return err
	}
	defer r.Close()
	var applied cost
	for range 2 {
		applied, err = r.apply(sharedRecords(count, false))
		if err != nil {
			return err
		}
	}
	b.rows = append(b.rows, row{work: "apply " + label + " that another configuration claims", shared: applied})
	return r.checkClaims(2 * count)
}

func propagation(b *bench) error {
	shared, err := b.lifecycle(sharedRecords(100, true), 200)
	b.rows = append(b.rows, row{work: "apply 100 with `wait_for_propagation`", shared: shared[0], aws: b.aws[0]})
	return err
}

func thousand(b *bench) error {
	shared, err := b.lifecycle(sharedRecords(1000, false), 2000)
	floor, floorErr := b.lifecycle(floorRecords(1000), 0)
	b.addRows("1,000 records", shared, lifecycle{}, floor)
	return errors.Join(err, floorErr, b.join("1,000", 1000))
}

func largeZone(b *bench, r *rig) error {
	var others []awssim.Change
	for i := range 9000 {
		name := fmt.Sprintf("%.4x.example.com", sha256.Sum256(fmt.Append(nil, i)))
		others = append(others, awssim.Change{Action: awssim.Create, Set: awssim.NewSet(name, "A", 300, "192.0.2.1")})
	}
	for batch := range slices.Chunk(others, 1000) {
		if err := r.Change(r.zone, batch...); err != nil {
			return err
		}
	}
	shared, err := r.lifecycle(sharedRecords(1, false), 2)
	b.addRows("1 record in a zone of 9,000", shared, lifecycle{}, lifecycle{})
	return err
}

func certificate(b *bench, r *rig) error {
	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprintf("app%d.example.com", i))
	}
	arn := r.RequestCertificate(awssim.CertificateSpec{Names: names})
	hcl := fmt.Sprintf(`resource "shared_certificate_validation" "bench" { certificate_arn = %q }`, arn)
	applied, err := r.apply(tfrun.RequiredProviders + hcl)
	b.rows = append(b.rows, row{work: "apply 1 certificate with 100 names", shared: applied})
	b.notes = append(b.notes, fmt.Sprintf("The apply of the certificate ended %.1f s after its issuance.",
		time.Since(r.Certificate(arn).IssuedAt).Seconds()))
	return err
}

func contention(b *bench, r *rig) error {
	workspaces := make([]*tfrun.Workspace, 50)
	for i := range workspaces {
		w, err := r.workspace(sharedRecords(1, false))
		if err != nil {
			return err
		}
		workspaces[i] = w
	}
	for _, step := range []struct {
		args   []string
		claims int
	}{{steps[0], len(workspaces)}, {steps[2], 0}} {
		all, err := r.measure(func() error {
			var runs errgroup.Group
			for _, w := range workspaces {
				runs.Go(func() error { _, err := w.Run(step.args...); return err })
			}
			return runs.Wait()
		})
		if err != nil {
			return err
		}
		if err := r.checkClaims(step.claims); err != nil {
			return fmt.Errorf("after %s: %w", step.args[0], err)
		}
		b.rows = append(b.rows, row{work: step.args[0] + " 1 record from 50 processes at once", shared: all})
	}
	return nil
}
