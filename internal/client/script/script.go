// Package script reads SQL files as SQL Server's tools write them, and cuts them into batches.
//
// A line holding only GO ends a batch. $(name) stands for a variable anywhere
// outside a comment, and a line that starts with a colon is a command to the
// reader: :setvar, :variables, :r or :on error. Inside quotes and comments, GO and commands
// are plain text.
package script

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Place is a line of a file.
type Place struct {
	File string
	Line int
	// Column counts characters from 1, after variables are replaced. It is zero for the line as a whole.
	Column int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Batch is text to send to the server as one query.
type Batch struct {
	Text string
	// KeepGoing says that its failure is not to end the script.
	KeepGoing bool
	lines     []origin
}

// An origin says where the text of a batch comes from, up to an offset.
type origin struct {
	Place
	end int
}

// PlaceOf returns the source of a character of the batch. As in the protocol, the first is 1.
func (b Batch) PlaceOf(character int) Place {
	start := 0
	for _, line := range b.lines {
		length := utf8.RuneCountInString(b.Text[start:line.end])
		if character <= length {
			return Place{line.File, line.Line, character}
		}
		character, start = character-length, line.end
	}
	return b.lines[len(b.lines)-1].Place
}

// From returns the part of a batch between two offsets in bytes.
func (b Batch) From(start, end int) Batch {
	first, _ := slices.BinarySearchFunc(b.lines, start+1, func(line origin, offset int) int { return line.end - offset })
	part := Batch{Text: b.Text[start:end], KeepGoing: b.KeepGoing}
	for _, line := range b.lines[first:] {
		part.lines = append(part.lines, origin{line.Place, min(line.end, end) - start})
		if line.end >= end {
			break
		}
	}
	return part
}

// Reader reads scripts. Variables last from one to the next.
type Reader struct {
	// Run is given each batch. Its error ends the reading.
	Run func(Batch) error
	// KeepGoing is what the last :on error asked for.
	KeepGoing bool
	// Literal leaves $(name) as it is.
	Literal bool
	// NoCommands leaves a line that starts with a colon to the server, so that a script cannot name a file.
	NoCommands bool
	// OnInclude, if set, is told of each file that :r reads.
	OnInclude func(path string)

	variables map[string]string
	depth     int  // of :r
	verbatim  bool // after :variables off
	quoting   quoting
	text      strings.Builder
	lines     []origin
}

// ReadFile reads the script in a file.
func (r *Reader) ReadFile(path string) error {
	if err := r.include(path); err != nil {
		return err
	}
	return r.endScript()
}

// Read reads a script, which errors call name.
func (r *Reader) Read(name string, source io.Reader) error {
	if err := r.readLines(name, source); err != nil {
		return err
	}
	return r.endScript()
}

func (r *Reader) include(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(r.readLines(path, file), file.Close())
}

func (r *Reader) endScript() error {
	r.quoting = quoting{} // the server reports a quote that is left open
	return r.endBatch(1)
}

func (r *Reader) readLines(name string, source io.Reader) error {
	decoded := bufio.NewReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	for at := (Place{File: name, Line: 1}); ; {
		text, err := decoded.ReadString('\n')
		if err != nil && err != io.EOF {
			return err
		}
		for ; text != ""; at.Line++ {
			size := firstLine(text)
			if err := r.readLine(at, text[:size]); err != nil {
				return err
			}
			text = text[size:]
		}
		if err == io.EOF {
			return nil
		}
	}
}

// firstLine measures up to a lone CR, if there is one. A line keeps its end, which may be part of a string.
func firstLine(text string) int {
	if i := strings.IndexByte(text, '\r'); i >= 0 && text[i:] != "\r\n" {
		return i + 1
	}
	return len(text)
}

var goLine = regexp.MustCompile(`^(?i)\s*GO(?:\s+(\d+))?\s*;?\s*(?:--.*|/\*.*\*/)?\s*$`)

func (r *Reader) readLine(at Place, line string) error {
	if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
		return fmt.Errorf("%s: the text is not UTF-8; save the file as UTF-8, or as UTF-16 with a byte-order mark", at)
	}
	inCode := r.quoting.inCode()
	line, err := r.expand(line)
	if err != nil {
		return fmt.Errorf("%s: %w", at, err)
	}
	if inCode && !r.NoCommands && commandLine.MatchString(line) {
		r.quoting = quoting{}
		return r.command(at, strings.TrimSpace(line))
	}
	if match := goLine.FindStringSubmatch(line); inCode && match != nil {
		if match[1] == "" {
			return r.endBatch(1)
		}
		count, err := strconv.Atoi(match[1])
		if err != nil || count == 0 {
			return fmt.Errorf("%s: GO cannot run a batch %s times", at, match[1])
		}
		return r.endBatch(count)
	}
	if r.lines != nil || strings.TrimSpace(line) != "" {
		r.text.WriteString(line)
		if !strings.HasSuffix(line, "\n") && !strings.HasSuffix(line, "\r") {
			r.text.WriteByte('\n') // the last line of an included file must not run into the next
		}
		r.lines = append(r.lines, origin{at, r.text.Len()})
	}
	return nil
}

func (r *Reader) endBatch(count int) (err error) {
	batch := Batch{r.text.String(), r.KeepGoing, r.lines}
	r.text.Reset()
	r.lines = nil
	for ; count > 0 && batch.lines != nil && err == nil; count-- {
		err = r.Run(batch)
	}
	return err
}
