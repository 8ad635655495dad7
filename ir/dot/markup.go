package dot

import (
	"fmt"
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// label is markup for one of Graphviz's HTML-like labels. Only [text] makes it from a string.
type label string

const (
	maxWidth = 56 // in characters, of a line
	maxLines = 6  // of one kind in a node
)

// text returns s as plain text, with its middle cut out if it is long.
func text(s string) label {
	if !isPrintable(s) {
		s = strconv.Quote(s)
	}
	if runes := []rune(s); len(runes) > maxWidth {
		s = string(runes[:maxWidth/2]) + "…" + string(runes[len(runes)-maxWidth/2:])
	}
	// Even in this kind of label, Graphviz takes \N for the node's name, and so on.
	return label(strings.ReplaceAll(html.EscapeString(s), `\`, `\\`))
}

func isPrintable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
}

// table returns the label that has the lines.
func table(lines label) label {
	return `<table border="0" cellspacing="0" cellpadding="1">` + lines + "</table>"
}

// row adds a space, because Graphviz refuses markup around nothing.
func row(open label, s string, end label) label {
	return "<tr><td>" + open + text(s) + " " + end + "</td></tr>"
}

func heading(s string) label { return row("<b>", s, "</b>") }

func smallLine(colour label, s string) label {
	return row(`<font point-size="9" color="`+colour+`">`, s, "</font>")
}

func sourceLine(s string) label { return smallLine("#7a8494", s) }
func detailLine(s string) label { return smallLine("#333333", s) }
func typeLine(s string) label   { return smallLine("#1a56b0", s) }

// capped joins lines, with a count in place of the last ones if they are many.
func capped(lines []label) (all label) {
	if len(lines) > maxLines {
		lines = append(lines[:maxLines-1], sourceLine(fmt.Sprintf("and %d more", len(lines)-maxLines+1)))
	}
	for _, line := range lines {
		all += line
	}
	return all
}
