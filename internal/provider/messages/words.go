// Package messages puts the engine's notices, previews and errors into the words of Terraform's diagnostics.
package messages

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/wait"
)

const program = "terraform-provider-shared"

// plainWord does not match a name or an ARN, which must keep its spelling.
var plainWord = regexp.MustCompile(`^[a-z]+ `)

// Sentence gives an error a capital and a final stop. Others' text reaches a message only in errors, and is
// escaped here.
func Sentence(err error) string {
	message := text.Printable(wait.Plain(err))
	if plainWord.MatchString(message) {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	return message + lo.Ternary(strings.HasSuffix(message, ".") || strings.HasSuffix(message, "?"), "", ".")
}

// Paragraphs leaves out what is empty or said already.
func Paragraphs(texts ...string) string { return strings.Join(lo.Uniq(lo.Compact(texts)), "\n\n") }

// maxParagraphs keeps what is said of a thousand records on a few screens.
const maxParagraphs = 20

// firstFew is Paragraphs for texts that are alike.
func firstFew(texts []string) string {
	texts = lo.Uniq(lo.Compact(texts))
	if more := len(texts) - maxParagraphs; more > 0 {
		texts = append(texts[:maxParagraphs], fmt.Sprintf("There are %d more like these.", more))
	}
	return Paragraphs(texts...)
}

// indented sets a command or a setting apart. Terraform does not wrap such a line, so it can be pasted.
func indented(line string) string { return "\n\n  " + line }

// Command sets one of this program's commands apart.
func Command(format string, args ...any) string {
	return indented(program + " " + fmt.Sprintf(format, args...))
}
