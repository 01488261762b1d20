package main

import (
	"fmt"
	"strings"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/tfrun"
)

// delegated measures a healthy plan in a zone whose parent is in reach.
func delegated(b *bench, r *rig) error {
	child := r.CreateZone(awssim.ZoneSpec{Name: "dev.example.com"})
	if err := r.Delegate(r.zone, child); err != nil {
		return err
	}
	r.host.zone = string(child)
	planned, err := r.planAfterApply(strings.ReplaceAll(sharedRecords(100, false), "example.com", "dev.example.com"))
	b.rows = append(b.rows, row{work: "plan 100 records with a parent in reach", shared: planned})
	b.notes = append(b.notes, fmt.Sprintf("With a parent in reach, the resolver was asked %d times.", r.Queries()))
	return err
}

func imports(b *bench, r *rig) error {
	hcl := tfrun.RequiredProviders
	for i := range 100 {
		name := fmt.Sprintf("_proof.app%d.example.com", i)
		set := awssim.NewSet(name, "CNAME", 300, "example.net")
		if err := r.Change(r.zone, awssim.Change{Action: awssim.Create, Set: set}); err != nil {
			return err
		}
		hcl += fmt.Sprintf(`
import {
  to = shared_validation_record.r%d
  id = %q
}
resource "shared_validation_record" "r%[1]d" {
  name  = %[2]q
  value = "example.net"
}`, i, name)
	}
	w, err := r.workspace(hcl)
	if err != nil {
		return err
	}
	planned, err := r.run(w, []string{"plan"})
	b.rows = append(b.rows, row{work: "plan 100 imports", shared: planned})
	return err
}
