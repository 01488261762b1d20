package awssim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
)

type statement struct {
	Sid, Effect      string
	Action, Resource oneOrMany
	Condition        map[string]map[string]oneOrMany
}

type oneOrMany []string

func (o *oneOrMany) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(o))
}

var conditionOperators = []string{
	"StringEquals", "StringLike", "ForAllValues:StringEquals", "ForAllValues:StringLike", "ForAllValues:StringNotLike",
	"ForAnyValue:StringNotLike",
}

// SetPolicy limits an access key or a role to these IAM policy documents. It
// refuses a document that uses what the simulator cannot enforce.
func (s *Server) SetPolicy(principal string, documents ...string) error {
	statements := []statement{}
	for _, document := range documents {
		var policy struct {
			Version   string
			Statement []statement
		}
		decoder := json.NewDecoder(strings.NewReader(document))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&policy); err != nil {
			return fmt.Errorf("reading the policy of %s: %w", principal, err)
		}
		statements = append(statements, policy.Statement...)
	}
	for _, one := range statements {
		for operator, keys := range one.Condition {
			for key := range keys {
				if _, known := conditionValues(Call{})[key]; !known || !slices.Contains(conditionOperators, operator) {
					return fmt.Errorf("the simulator cannot enforce %s on %s", operator, key)
				}
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.policies[principal] = statements
	return nil
}

func (s *Server) authorize(call Call) *Error {
	if call.Principal == "" && call.Action != "sts:AssumeRoleWithWebIdentity" {
		return &Error{
			Status: http.StatusForbidden, Code: "MissingAuthenticationToken",
			Message: "Request is missing Authentication Token",
		}
	}
	statements, limited := s.policies[call.Principal]
	has := func(effect string) bool {
		return slices.ContainsFunc(statements, func(one statement) bool { return one.Effect == effect && one.covers(call) })
	}
	if !limited || call.Action == "sts:GetCallerIdentity" || has("Allow") && !has("Deny") {
		return nil
	}
	return denial(call)
}

func denial(call Call) *Error {
	denied := &Error{
		Status: http.StatusForbidden, Code: "AccessDenied",
		Message: fmt.Sprintf("User: %s is not authorized to perform: %s on resource: %s",
			callerARN(call), call.Action, call.Resource),
	}
	switch service, _, _ := strings.Cut(call.Action, ":"); service {
	case "acm":
		denied.Status, denied.Code = http.StatusBadRequest, "AccessDeniedException"
	case "account":
		denied.Code = "AccessDeniedException"
	}
	return denied
}

func (s statement) covers(call Call) bool {
	if !s.Action.like(call.Action) || !s.Resource.like(call.Resource) {
		return false
	}
	for operator, keys := range s.Condition {
		for key, listed := range keys {
			holds := func(value string) bool {
				matches := slices.Contains(listed, value) || strings.HasSuffix(operator, "Like") && listed.like(value)
				return matches != strings.Contains(operator, "Not")
			}
			values := conditionValues(call)[key]
			met := !slices.ContainsFunc(values, func(value string) bool { return !holds(value) })
			if strings.HasPrefix(operator, "ForAnyValue:") {
				met = slices.ContainsFunc(values, holds)
			}
			if !met {
				return false
			}
		}
	}
	return true
}

func conditionValues(call Call) map[string][]string {
	var names, kinds, actions []string
	for _, change := range call.Changes {
		names = append(names, strings.TrimSuffix(storedName(change.Set.Name), "."))
		kinds, actions = append(kinds, change.Set.Type), append(actions, string(change.Action))
	}
	return map[string][]string{
		"aws:RequestedRegion": {call.Region},
		"route53:ChangeResourceRecordSetsNormalizedRecordNames": names,
		"route53:ChangeResourceRecordSetsRecordTypes":           kinds,
		"route53:ChangeResourceRecordSetsActions":               actions,
	}
}

func (o oneOrMany) like(value string) bool {
	return slices.ContainsFunc(o, func(pattern string) bool { return like(pattern, value) })
}

// plain hides what path.Match treats specially and IAM does not.
var plain = strings.NewReplacer("/", "\x00", "[", "\x01", `\`, "\x02")

// like is IAM's match, in which * and ? stand for any characters at all.
func like(pattern, value string) bool {
	matched, _ := path.Match(plain.Replace(pattern), plain.Replace(value))
	return matched
}

// Denial is the answer to a call that a policy forbids, for an interceptor to inject.
func Denial(call Call) *Error { return denial(call) }
