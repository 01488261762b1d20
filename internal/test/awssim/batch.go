package awssim

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Route 53's limits.
const (
	maxBatchRecords = 1_000
	maxBatchLength  = 32_000
	maxSetValues    = 400
	maxValueLength  = 4_000
	maxStringLength = 255
	maxZoneSets     = 10_000
)

// Action is what a change does.
type Action string

// The actions.
const (
	Create Action = "CREATE"
	Delete Action = "DELETE"
	Upsert Action = "UPSERT"
)

// Change is one element of a batch.
type Change struct {
	Action Action
	Set    RecordSet `xml:"ResourceRecordSet"`
}

type acceptedChange struct {
	account   Account
	zone      *zone
	submitted time.Time
	inSync    time.Time
	// before is what a failover goes back to, in a zone with accelerated recovery.
	before []*RecordSet
}

func invalidBatch(messages ...string) *Error {
	failure := badRequest("InvalidChangeBatch", "[%s]", strings.Join(messages, ", "))
	failure.messages = messages
	return failure
}

// applyBatch changes the zone whole or not at all.
func (s *Server) applyBatch(z *zone, changes []Change) (string, *Error) {
	if z.locked {
		if s.options.Quirks.LockedIsInvalidInput {
			return "", badRequest("InvalidInput", "The hosted zone is locked.")
		}
		return "", invalidBatch("The hosted zone is locked.")
	}
	changes = s.normalized(changes)
	if failure := checkShape(changes); failure != nil {
		return "", failure
	}

	sets := slices.Clone(z.sets)
	var problems []string
	for i, change := range changes {
		problem := z.checkSet(change.Set)
		if problem == "" && !s.isUncheckedNoOp(changes, i) {
			sets, problem = s.applyChange(z, sets, change)
		}
		if problem != "" {
			problems = append(problems, problem)
		}
	}
	if len(problems) == 0 {
		problems = s.checkResult(z, sets, changes)
	}
	if len(problems) > 0 {
		return "", invalidBatch(problems...)
	}

	id, accepted := s.accept(z)
	if z.AcceleratedRecovery {
		accepted.before = z.sets
	}
	for _, change := range changes {
		old, had := seek(z.sets, &change.Set)
		i, has := seek(sets, &change.Set)
		switch {
		case had && !has:
			s.removals = append(s.removals, *z.sets[old])
		case has && had && slices.Equal(z.sets[old].Records, sets[i].Records):
			sets[i].visible = z.sets[old].visible
		case has:
			sets[i].visible = accepted.inSync
		}
	}
	z.sets = sets
	return id, nil
}

func (s *Server) accept(z *zone) (string, *acceptedChange) {
	id := s.newID("C")
	s.changes[id] = &acceptedChange{
		account: z.Account, zone: z, submitted: time.Now(), inSync: time.Now().Add(s.options.Propagation),
	}
	return id, s.changes[id]
}

func (s *Server) normalized(changes []Change) []Change {
	changes = slices.Clone(changes)
	for i := range changes {
		set := &changes[i].Set
		set.Name, set.visible = storedName(set.Name), time.Time{}
		set.order = listOrder(set.Name)
		if s.options.Quirks.LowerCaseTargets && set.Type == "CNAME" && len(set.Records) == 1 {
			set.Records = []Value{{strings.ToLower(set.Records[0].Value)}}
		}
	}
	return changes
}

func checkShape(changes []Change) *Error {
	if len(changes) == 0 {
		return badRequest("InvalidInput", "Invalid XML ; Changes is not complete")
	}
	records, length := 0, 0
	seen := map[[4]string]bool{}
	for _, change := range changes {
		set := change.Set
		if set.AliasTarget == nil && (set.TTL == nil || len(set.Records) == 0) ||
			!slices.Contains([]Action{Create, Delete, Upsert}, change.Action) {
			return badRequest(
				"InvalidInput",
				"Invalid request: Expected exactly one of [AliasTarget, all of [TTL, and ResourceRecords], "+
					"or TrafficPolicyInstanceId], "+
					"but found none in Change",
			)
		}
		key := [4]string{string(change.Action), set.Name, set.Type, set.SetIdentifier}
		if seen[key] {
			return invalidBatch(fmt.Sprintf(
				"The request contains an invalid set of changes for a resource record set '%s %s'", set.Type, set.Name))
		}
		seen[key] = true
		weight := 1
		if change.Action == Upsert {
			weight = 2
		}
		records, length = records+weight*len(set.Records), length+weight*len(strings.Join(set.Values(), ""))
	}
	switch {
	case records > maxBatchRecords:
		return invalidBatch("Number of records limit of 1000 exceeded.")
	case length > maxBatchLength:
		return invalidBatch("RDATA character limit of 32000 exceeded")
	}
	return nil
}

var (
	txtValue  = regexp.MustCompile(`^(?: *"(?:[ !#-\[\]-~]|\\.)*")+$`)
	txtString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	caaValue  = regexp.MustCompile(`^(\d{1,3}) ([A-Za-z0-9]+) "(.*)"$`)
	escape    = regexp.MustCompile(`\\(?:[0-7]{3}|.)`)
)

func (z *zone) checkSet(set RecordSet) string {
	name := escape.ReplaceAllString(set.Name, "x")
	switch {
	case !under(set.Name, z.Name):
		return fmt.Sprintf("RRSet with DNS name %s is not permitted in zone %s", set.Name, z.Name)
	case len(name) > 254,
		slices.ContainsFunc(strings.Split(name, "."), func(label string) bool { return len(label) > 63 }):
		return fmt.Sprintf("FATAL problem: DomainNameTooLong encountered with '%s'", set.Name)
	case len(set.Records) > maxSetValues, set.Type == "CNAME" && len(set.Records) > 1:
		return fmt.Sprintf("RRSet of type %s with DNS name %s has too many resource records", set.Type, set.Name)
	}
	for i, value := range set.Values() {
		tooLong := func(quoted string) bool { return len(escape.ReplaceAllString(quoted, "x")) > maxStringLength+2 }
		switch {
		case slices.Contains(set.Records[:i], Value{value}):
			return fmt.Sprintf("Duplicate Resource Record: '%s'", value)
		case set.Type == "CAA" && !caaValue.MatchString(value):
			return fmt.Sprintf("Invalid Resource Record: FATAL problem: CAARRDATAIllegalFormat encountered with '%s'", value)
		case set.Type != "TXT":
		case !txtValue.MatchString(value):
			return fmt.Sprintf(
				"Invalid Resource Record: FATAL problem: InvalidCharacterString "+
					"(Value should be enclosed in quotation marks) encountered with '%s'",
				value,
			)
		case len(value) > maxValueLength, slices.ContainsFunc(txtString.FindAllString(value, -1), tooLong):
			return fmt.Sprintf("Invalid Resource Record: FATAL problem: CharacterStringTooLong "+
				"(Value is too long) encountered with '%s'", value)
		}
	}
	return ""
}

func (s *Server) isUncheckedNoOp(changes []Change, i int) bool {
	mayPass := s.options.Quirks.UncheckedNoOps && changes[i].Action != Upsert
	return mayPass && slices.ContainsFunc(changes, func(other Change) bool {
		return other.Action != Upsert && other.Action != changes[i].Action && other.Set.Name == changes[i].Set.Name &&
			s.same(other.Set, changes[i].Set)
	})
}

func (s *Server) applyChange(z *zone, sets []*RecordSet, change Change) ([]*RecordSet, string) {
	set := change.Set
	i, exists := seek(sets, &set)
	about := fmt.Sprintf("resource record set [name='%s', type='%s']", set.Name, set.Type)
	switch {
	case change.Action == Delete && !exists:
		return sets, "Tried to delete " + about + " but it was not found"
	case change.Action == Delete && !s.same(*sets[i], set):
		return sets, "Tried to delete " + about + " but the values provided do not match the current values"
	case change.Action == Delete:
		return slices.Delete(sets, i, i+1), ""
	case change.Action == Create && exists:
		return sets, "Tried to create " + about + " but it already exists"
	case exists:
		sets[i] = &set
		return sets, ""
	}

	first, _ := seek(sets, position(set.Name, "", ""))
	for _, other := range sets[first:] {
		if other.Name != set.Name {
			break
		}
		switch {
		case other.Type == set.Type && (other.SetIdentifier == "") == (set.SetIdentifier == ""):
		case set.Type == "CNAME" || other.Type == set.Type:
			return sets, fmt.Sprintf(
				"RRSet of type %s with DNS name %s is not permitted as it conflicts "+
					"with other records with the same DNS name in zone %s",
				set.Type,
				set.Name,
				z.Name,
			)
		case other.Type == "CNAME":
			return sets, fmt.Sprintf(
				"RRSet of type %s with DNS name %s is not permitted because a conflicting RRSet of type  CNAME with "+
					"the same DNS name already exists in zone %s",
				set.Type,
				set.Name,
				z.Name,
			)
		}
	}
	return slices.Insert(sets, i, &set), ""
}

func (s *Server) same(a, b RecordSet) bool {
	a.visible, b.visible = time.Time{}, time.Time{}
	if s.options.Quirks.UnorderedValues {
		byValue := func(a, b Value) int { return cmp.Compare(a.Value, b.Value) }
		a.Records = slices.SortedFunc(slices.Values(a.Records), byValue)
		b.Records = slices.SortedFunc(slices.Values(b.Records), byValue)
	}
	return reflect.DeepEqual(a, b)
}

// checkResult applies the rules that judge a batch by its net effect.
func (s *Server) checkResult(z *zone, sets []*RecordSet, changes []Change) []string {
	if len(sets) > maxZoneSets {
		return []string{"Number of resource record sets limit of 10000 exceeded."}
	}
	var problems []string
	for _, change := range changes {
		set := change.Set
		old, had := seek(z.sets, &set)
		i, has := seek(sets, &set)
		comment, protected := z.protected[nameAndType{set.Name, set.Type}]
		switch {
		case had && has && s.same(*z.sets[old], *sets[i]):
		case protected:
			problems = append(problems, fmt.Sprintf("RRSet with DNS name %s, type %s is protected and cannot be changed. %s",
				set.Name, set.Type, comment))
		case z.guarded && had && !has:
			problems = append(problems, fmt.Sprintf("ACTIVE_RECORD_CHECK: RRSet with DNS name %s, "+
				"type %s was queried recently.", set.Name, set.Type))
		case z.OcclusionCheck && !had && z.cut(set.Name) != nil:
			problems = append(problems,
				fmt.Sprintf("NS_OCCLUSION_CHECK: RRSet with DNS name %s is under a delegated subdomain.", set.Name))
		}
	}
	return slices.Compact(problems)
}
