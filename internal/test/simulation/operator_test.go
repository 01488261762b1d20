package simulation

import (
	"slices"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/ledger"
)

func (p *process) survey(scope fleet.Scope) *fleet.Survey {
	survey := fleet.New(p.engine)
	survey.Read(p.ctx, scope)
	return survey
}

// sweep is the command, with --name for each of the names.
func (w *world) sweep(account certs.Identity, names []dns.Name) {
	p := w.newProcess("operator", account, nil)
	defer p.stop()
	survey := p.survey(fleet.Scope{Names: names})
	survey.Apply(p.ctx, survey.PlanSweep(p.ctx, true))
	w.locked(func() { w.seen[swept]++ })
}

func (w *world) releaseAll(account certs.Identity) {
	p := w.newProcess("operator", account, nil)
	defer p.stop()
	survey := p.survey(fleet.Scope{})
	survey.Apply(p.ctx, survey.PlanChosen(p.ctx, fleet.Choice{Matches: func(ledger.Claim) bool { return true }}))
}

// leftovers are the names at which there is something of the provider's.
func (w *world) leftovers() (names []dns.Name) {
	for _, e := range w.entries {
		if (e.sidecar() != "" || e.exists() && !w.foreign[e]) &&
			!slices.Contains(names, ledger.KeyOf(e.Record).VouchingName()) {
			names = append(names, ledger.KeyOf(e.Record).VouchingName())
		}
	}
	return names
}

// checkEnd checks P2 once everyone has left, and that the commands clear what a kill or a certificate left behind.
func (w *world) checkEnd() {
	claimed := false
	for _, e := range w.entries {
		for id := range e.claims() {
			claimed = true
			if !w.unsaved[id] {
				w.breach("P2: the claim %s on %s was forgotten", id, e)
			}
		}
	}
	for _, c := range w.certificates {
		c.deleted = true
	}
	accounts := []certs.Identity{certificateAccount}
	if w.twoAccounts {
		accounts = append(accounts, dnsAccount)
	}
	for _, account := range accounts {
		if claimed {
			w.releaseAll(account)
		}
		if names := w.leftovers(); len(names) > 0 {
			w.sweep(account, names)
		}
	}
	if names := w.leftovers(); len(names) > 0 {
		w.breach("P2: after release and sweep there is still something at %v", names)
	}
}
