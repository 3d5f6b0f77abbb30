package location

import (
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"strings"

	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/plan"
)

// Mapping sends the locations under a cloud URL to a local folder, or to another URL.
type Mapping struct{ from, to Address }

// Mappings is the value of a flag.
type Mappings []Mapping

// Set adds the mappings of a list with semicolons between them.
func (all *Mappings) Set(texts string) error {
	for text := range strings.SplitSeq(texts, ";") {
		m, err := parseMapping(text)
		if err != nil {
			return errors.New(sqlerr.From(err).Message)
		}
		*all = append(*all, m)
	}
	return nil
}

// Type implements pflag.Value.
func (*Mappings) Type() string { return "mapping" }

func (all *Mappings) String() string {
	return strings.Join(list.Map(*all, func(m Mapping) string { return m.from.URL + "=" + m.to.URL }), ";")
}

// parseMapping reads PREFIX=TARGET. A target that is a URL may end with ?endpoint=URL&region=NAME.
func parseMapping(text string) (m Mapping, err error) {
	const form = "a mapping has the form URL=FOLDER or URL=URL"
	scheme := strings.Index(text, "://")
	from, to, ok := strings.Cut(text, "=")
	if !ok || to == "" || scheme < 0 || scheme > len(from) {
		return m, badAddress(form)
	}
	target := plan.Location{URL: to}
	if address, query, ok := strings.Cut(to, "?"); ok && strings.Contains(address, "://") {
		options, err := url.ParseQuery(query)
		target = plan.Location{URL: address, Endpoint: options.Get("endpoint"), Region: options.Get("region")}
		options.Del("endpoint")
		options.Del("region")
		if err != nil || len(options) > 0 {
			return m, badAddress("the target of a mapping takes only ?endpoint=URL&region=NAME")
		}
	}
	if m.from, err = Parse(plan.Location{URL: from}); err != nil {
		return m, err
	}
	if m.to, err = Parse(target); err != nil {
		return m, err
	}
	if m.from.Service == Local {
		return m, badAddress(form)
	}
	m.from.Path = strings.TrimSuffix(m.from.Path, "/")
	if m.to.Service != Local {
		m.to.Path = strings.TrimSuffix(m.to.Path, "/")
		return m, nil
	}
	m.to.Path = resolved(m.to.Path)
	if info, err := os.Stat(m.to.Path); err != nil || !info.IsDir() {
		return m, badAddress("%s is not a directory", to)
	}
	return m, nil
}

// of returns the mapping with the longest prefix of an address, however its URL is spelt, or nil.
func (all Mappings) of(a Address) (best *Mapping) {
	for i, m := range all {
		if a.SharesContainer(m.from) && m.covers(a.Path) && (best == nil || len(m.from.Path) > len(best.from.Path)) {
			best = &all[i]
		}
	}
	return best
}

func (m *Mapping) covers(path string) bool { return m.from.Path == "" || isUnder(path, m.from.Path) }

// openMapped keeps the credential only for a target of the same service, so that no secret goes where it was not meant to.
func (p *Places) openMapped(ctx context.Context, a Address, m *Mapping) (*Place, error) {
	to, reach := m.to, Places{Roots: []string{m.to.Path}, Private: p.Private, Remote: p.Remote}
	if to.Service == a.Service {
		to.Identity, to.Secret = a.Identity, a.Secret
	}
	target, err := reach.open(ctx, to)
	if err != nil {
		return nil, err
	}
	return &Place{&mappedStore{Store: target.Store, Mapping: m}, a}, nil
}

// A mappedStore takes and gives the paths that SQL knows. So those are what splits hold, and each node applies its own mappings.
type mappedStore struct {
	Store
	*Mapping
}

// rebase moves a path from beneath one folder to beneath another. Either may be empty, for a whole container.
func rebase(path, from, to string) string {
	rest := path[len(from):]
	switch {
	case to == "":
		return strings.TrimPrefix(rest, "/")
	case rest == "":
		return to
	}
	return strings.TrimSuffix(to, "/") + "/" + strings.TrimPrefix(rest, "/")
}

func (s *mappedStore) target(path string) (string, error) {
	if !s.covers(path) {
		return "", sqlerr.New(sqlerr.InsufficientPrivilege, "%q is outside the mapping of %q", s.from.Name(path), s.from.Location)
	}
	return rebase(path, s.from.Path, s.to.Path), nil
}

func (s *mappedStore) List(ctx context.Context, path string, skip func(string) bool) ([]Entry, error) {
	path, err := s.target(path)
	if err != nil {
		return nil, err
	}
	files, err := s.Store.List(ctx, path, skip)
	for i := range files {
		files[i].Path = rebase(files[i].Path, s.to.Path, s.from.Path)
	}
	return files, err
}

func (s *mappedStore) Open(ctx context.Context, file Entry) (_ Reader, err error) {
	if file.Path, err = s.target(file.Path); err != nil {
		return nil, err
	}
	return s.Store.Open(ctx, file)
}

func (s *mappedStore) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	path, err := s.target(path)
	if err != nil {
		return nil, err
	}
	return s.Store.Create(ctx, path)
}

func (s *mappedStore) Remove(ctx context.Context, path string) error {
	path, err := s.target(path)
	if err != nil {
		return err
	}
	return s.Store.Remove(ctx, path)
}
