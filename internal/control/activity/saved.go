package activity

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
)

// A saved log is lines of JSON, one for each request, the newest first. They hold no more than the views show, and so no secret.
type savedRequest struct {
	Request
	Text    string
	Message string         `json:",omitempty"`
	Steps   []StepProgress `json:",omitempty"`
	// Of is the request's session, on the first line that has one of its requests.
	Of *Session `json:",omitempty"`
}

// Changes implements history.Part.
func (l *Log) Changes() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return uint64(l.ended.added) + l.begun
}

// Save implements history.Part.
func (l *Log) Save(limit int) ([]byte, error) {
	everywhere := func(schema.ID) bool { return true }
	requests, sessions := l.Requests(everywhere), map[int]*Session{}
	for _, s := range l.Sessions(everywhere) {
		sessions[s.ID] = &s
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for _, r := range slices.Backward(requests) {
		line, before := r.saved(), lines.Len()
		line.Of = sessions[r.Session]
		delete(sessions, r.Session)
		if err := encoder.Encode(line); err != nil {
			return nil, err
		}
		if lines.Len() > limit {
			return lines.Bytes()[:before], nil
		}
	}
	return lines.Bytes(), nil
}

// saved gives the request as it will be if the server stops now.
func (r *Request) saved() savedRequest {
	s := savedRequest{Request: *r, Text: r.Command()}
	if r.Code != "" {
		s.Message = r.Failure()
	}
	if r.Ended.IsZero() {
		s.Status, s.Ended, s.Code = Failed, time.Now(), sqlerr.AdminShutdown
		s.Message = "the server stopped without recording how this request ended"
	}
	if r.Progress != nil && s.Text == r.text { // a plan shows the constants of its text
		s.Steps = r.Progress.Steps()
	}
	return s
}

// Load implements history.Part. It must come before the first session.
func (l *Log) Load(saved []byte) error {
	var lines []savedRequest
	for text := range bytes.Lines(saved) {
		var line savedRequest
		if err := json.Unmarshal(text, &line); err != nil {
			return err
		}
		lines = append(lines, line)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, line := range slices.Backward(lines) {
		r := line.Request
		r.text, r.message = line.Text, line.Message
		if line.Steps != nil {
			r.Progress = &Progress{steps: line.Steps}
		}
		if s := line.Of; s != nil {
			s.Closed = true
			l.closed.add(s)
		}
		l.retire(&r)
		l.lastRequest, l.lastSession = max(l.lastRequest, r.ID), max(l.lastSession, r.Session)
	}
	return nil
}
