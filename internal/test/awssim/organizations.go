package awssim

import (
	"fmt"
	"maps"
	"slices"
)

// SetAccount adds an account to the organization, in a state such as "ACTIVE" or "SUSPENDED".
// The default account manages it, and any account that has had a certificate is in it too.
func (s *Server) SetAccount(account Account, state string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.members[account] = state
}

func (s *Server) listAccounts(x *exchange) {
	type request struct {
		MaxResults int
		NextToken  string
	}
	type member struct {
		ID         Account `json:"Id"`
		Arn, State string
	}
	x.speakJSON("application/x-amz-json-1.1")
	x.Action = "organizations:ListAccounts"
	x.perform = withJSON(x, func(call Call, in request) ([]byte, *Error) {
		if call.Account != DefaultAccount {
			return nil, badRequest("AccessDeniedException", "You don't have permissions to access this resource.")
		}
		var members []member
		for _, id := range slices.Sorted(maps.Keys(s.members)) {
			arn := fmt.Sprintf("arn:%s:organizations::%s:account/o-simulator0/%s", partition(call.Region), DefaultAccount, id)
			members = append(members, member{ID: id, Arn: arn, State: s.members[id]})
		}
		page, next := paginate(members, in.NextToken, s.pageSize(in.MaxResults, 20))
		if in.NextToken == "" { // Any page may be empty and still lead on.
			page, next = []member{}, "0"
		}
		return jsonReply(struct {
			Accounts  []member
			NextToken string `json:",omitempty"`
		}{page, next})
	})
}
