package dns

import (
	"fmt"
	"strings"
	"unicode"
)

// Trim drops the space around what a person typed or saved, and an editor's byte order mark.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}

// Join lists names, or the like, for people.
func Join[T ~string](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, ", ")
}

// maxListed keeps a message short when there are a great many.
const maxListed = 10

// List names some things for people.
func List[T fmt.Stringer](items []T) string {
	var texts []string
	for _, item := range items[:min(len(items), maxListed)] {
		texts = append(texts, item.String())
	}
	if more := len(items) - maxListed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(texts, ", "), more)
	}
	return strings.Join(texts, ", ")
}

// ParseEach reads things that a person typed with commas between them.
func ParseEach[T any](text string, parse func(string) (T, error)) ([]T, error) {
	var all []T
	for part := range strings.SplitSeq(text, ",") {
		one, err := parse(part)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}
