package activity

import (
	"slices"
	"time"

	"mppd/internal/compute"
)

// keptFiles is how many files of one load are told apart. The rest are counted together, with no name.
const keptFiles = 1000

// FileProgress is how far a load has read a file.
type FileProgress struct {
	compute.FileWork
	Step       int // its index
	Start, End time.Time
}

type fileLog struct {
	files     []FileProgress
	positions map[string]int // by name
}

func (l *fileLog) add(step int, start time.Time, done compute.Work) {
	name := done.File.Name
	i, isKnown := l.positions[name]
	if !isKnown && len(l.files) >= keptFiles {
		name = ""
		i, isKnown = l.positions[name]
	}
	if !isKnown {
		if l.positions == nil {
			l.positions = map[string]int{}
		}
		i = len(l.files)
		l.positions[name] = i
		l.files = append(l.files, FileProgress{FileWork: compute.FileWork{Name: name}, Step: step, Start: start})
	}
	f := &l.files[i]
	f.Bytes, f.IsLast, f.End = f.Bytes+done.File.Bytes, done.File.IsLast, done.End
	switch {
	case name != "":
		f.Size = done.File.Size
	case f.IsLast:
		f.Size += done.File.Size
	}
}

// Files returns a copy of the progress of each file that a load has started on.
func (p *Progress) Files() []FileProgress {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.files.files)
}
