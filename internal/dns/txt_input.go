package dns

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"terraform-provider-shared/internal/text"
)

var (
	// zoneFileLine matches a line up to its type: any of a name, a TTL and a class, and then TXT.
	zoneFileLine = regexp.MustCompile(`(?is)^(?:(?:[\w.@*-]+\s+){0,3}TXT\s+(["(].*)|` +
		`(?:[\w.@*-]+\s+){0,2}IN\s+(?:\w+\s+)?TXT\s+(.*)|(?:[\w.@*-]+\s+){1,2}TXT\s+(v=.*))$`)
	// zoneFileValue matches quoted strings with the brackets and comments that a zone file allows around them.
	zoneFileValue = regexp.MustCompile(`^[(\s]*` + quotedString + `(?:[()\s]|;.*|` + quotedString + `)*$`)
	zoneFileToken = regexp.MustCompile(quotedString + `|;.*`)
	bracketed     = regexp.MustCompile(`^\(\s*(?:"|v=)`)
	policyVersion = regexp.MustCompile(`(?i)\bv=(spf1|dmarc1|dkim1|stsv1)\b`)
	// An apostrophe inside a value can be part of an address.
	strayMark     = regexp.MustCompile(`["\\“”]|^['‘]`)
	anyEscape     = regexp.MustCompile(`(?s)\\(?:\d{3}|.)`)
	numericEscape = regexp.MustCompile(`\\\d{3}`)
)

// parseTXT takes plain text, and the forms in which consoles, key generators and hashicorp/aws spell it.
// What it cannot read for certain it refuses, so that no bracket or backslash is published by mistake.
func parseTXT(typed string) (string, error) {
	typed = strings.ReplaceAll(text.Trim(typed), "\r\n", "\n")
	if len(typed) > 2*MaxValueLength {
		return "", tooLong(len(typed))
	}
	if line := zoneFileLine.FindStringSubmatch(typed); line != nil {
		plain, _ := decodeTXT(strings.Join(line[1:], ""))
		return "", fmt.Errorf("%+.80q is a whole line of a zone file; give only its text, %+.300q", typed, plain)
	}
	value, err := decodeTXT(typed)
	switch length := len(Quote(value)); {
	case err != nil:
		return "", err
	case value == "":
		return "", errors.New("the TXT value is empty; give its text")
	case length > MaxValueLength:
		return "", tooLong(length)
	}
	return value, nil
}

func decodeTXT(typed string) (string, error) {
	if zoneFileValue.MatchString(typed) {
		var quoted string
		for _, token := range zoneFileToken.FindAllString(typed, -1) {
			if token[0] == '"' {
				quoted += token
			}
		}
		parts, _ := Unquote(quoted)
		return strings.Join(parts, ""), checkEscapes(quoted)
	}
	if joined, isCut := joinCutStrings(typed); isCut {
		return joined, checkEscapes(typed)
	}
	if strings.HasPrefix(typed, `"`) || bracketed.MatchString(typed) {
		return "", fmt.Errorf(`%+.80q starts with a quote or a bracket, but is not a list of quoted strings; `+
			`give the plain text, or quote all of it and write \" for each quote inside`, typed)
	}
	if escape := numericEscape.FindString(typed); escape != "" {
		return "", fmt.Errorf("%+.80q has the escape %s of a zone file; write the character itself, "+
			"or to publish the backslash, give %.300s", typed, escape, Quote(typed))
	}
	plain := strings.ReplaceAll(typed, `\;`, ";")
	if policyVersion.MatchString(plain) && strayMark.MatchString(plain) {
		return "", fmt.Errorf("%+.80q is a mail policy with a quote or a backslash in it, which receivers would "+
			"not understand; give only its text, from v= on", typed)
	}
	return plain, nil
}

// joinCutStrings reads hashicorp/aws's form of a long value, which is the quoted one without its outer quotes.
func joinCutStrings(typed string) (string, bool) {
	parts, ok := Unquote(`"` + typed + `"`)
	return strings.Join(parts, ""), ok && len(parts) > 1
}

// checkEscapes refuses a number that cannot be octal, as ours are. A zone file's are decimal.
func checkEscapes(quoted string) error {
	for _, escape := range anyEscape.FindAllString(quoted, -1) {
		if numericEscape.MatchString(escape) && octalEscape.FindString(escape) != escape {
			return fmt.Errorf("the escape %s in the TXT value is not octal; write the character itself", escape)
		}
	}
	return nil
}

func tooLong(length int) error {
	return fmt.Errorf("the TXT value takes %d characters, and the limit is %d with its quotes and escapes; shorten it",
		length, MaxValueLength)
}
