// Package text reads what people type, and writes lists and commands for them.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
)

// Trim drops the space around what a person typed or saved, and an editor's byte order mark.
func Trim(typed string) string {
	return strings.TrimFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}

// ParseEach reads things that a person typed with commas between them.
func ParseEach[T any](typed string, parse func(string) (T, error)) ([]T, error) {
	var all []T
	for part := range strings.SplitSeq(typed, ",") {
		one, err := parse(part)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

// Join lists all of the items, with commas between them.
func Join[T ~string](items []T) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return strings.Join(words, ", ")
}

// maxListed keeps a message short when there are a great many items.
const maxListed = 10

// List names the first few items, and counts the rest.
func List[T any](items []T) string {
	var words []string
	for _, item := range items[:min(len(items), maxListed)] {
		words = append(words, fmt.Sprint(item))
	}
	if more := len(items) - maxListed; more > 0 {
		return fmt.Sprintf("%s and %d more", Join(words), more)
	}
	return Join(words)
}

// ShellWord quotes an argument of a command that we suggest, so that a shell runs no part of it.
func ShellWord[T ~string](word T) string { return shellescape.Quote(string(word)) }

// Printable escapes what could drive a terminal, or pass for a line of a log.
func Printable(text string) string {
	return Escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

// Escape spells out each character that cannot be printed.
func Escape(text string, spell func(rune) string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(spell(r))
		}
	}
	return escaped.String()
}
