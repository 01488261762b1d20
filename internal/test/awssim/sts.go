package awssim

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

type caller struct {
	account   Account
	principal string
}

var (
	accountKey = regexp.MustCompile(`^\d{12}`)
	roleARN    = regexp.MustCompile(`^arn:[a-z-]+:iam::(\d{12}):role/.+$`)
)

func (s *Server) identify(accessKey string) caller {
	s.mu.Lock()
	defer s.mu.Unlock()
	if session, assumed := s.sessions[accessKey]; assumed {
		return session
	}
	if account := accountKey.FindString(accessKey); account != "" {
		return caller{Account(account), accessKey}
	}
	return caller{DefaultAccount, accessKey}
}

func partition(region string) string {
	switch {
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov"
	}
	return "aws"
}

func callerARN(call Call) string {
	if _, role, assumed := strings.Cut(call.Principal, ":role/"); assumed {
		return fmt.Sprintf("arn:%s:sts::%s:assumed-role/%s/session", partition(call.Region), call.Account, role)
	}
	return fmt.Sprintf("arn:%s:iam::%s:user/%s", partition(call.Region), call.Account, call.Principal)
}

func (s *Server) routeSTS(x *exchange) {
	x.speakXML()
	form, _ := url.ParseQuery(string(x.body))
	operation := form.Get("Action")
	x.Action, x.Form = "sts:"+operation, form
	switch operation {
	case "GetCallerIdentity":
		x.perform = func() ([]byte, *Error) {
			return stsReply(operation, struct {
				Account, Arn string
				UserID       string `xml:"UserId"`
			}{string(x.Account), callerARN(x.Call), "SIMULATED"})
		}
	case "AssumeRole", "AssumeRoleWithWebIdentity":
		x.Resource = form.Get("RoleArn")
		x.perform = func() ([]byte, *Error) { return s.assumeRole(operation, form) }
	default:
		x.reject(
			&Error{Status: http.StatusForbidden, Code: "AccessDenied",
				Message: "The simulator does not have this operation: " + x.http.URL.Path + " " + operation},
		)
	}
}

func (s *Server) assumeRole(operation string, form url.Values) ([]byte, *Error) {
	role := roleARN.FindStringSubmatch(form.Get("RoleArn"))
	if role == nil || form.Get("RoleSessionName") == "" {
		return nil, badRequest("ValidationError", "RoleArn and RoleSessionName must be valid")
	}
	type credentials struct {
		AccessKeyID                   string `xml:"AccessKeyId"`
		SecretAccessKey, SessionToken string
		Expiration                    time.Time
	}
	key := s.newID("ASIA")
	s.sessions[key] = caller{Account(role[1]), role[0]}
	return stsReply(operation, struct {
		Credentials credentials
		Arn         string `xml:"AssumedRoleUser>Arn"`
	}{credentials{key, "session-secret", "session-token", time.Now().Add(time.Hour).UTC()}, role[0]})
}

func stsReply[T any](operation string, result T) ([]byte, *Error) {
	inner, _ := xmlReply(operation+"Result", result)
	return xmlReply(operation+"Response", struct {
		Result []byte `xml:",innerxml"`
	}{inner})
}
