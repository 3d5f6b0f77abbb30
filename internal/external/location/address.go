package location

import (
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/plan"
)

// Service is a kind of storage.
type Service string

// The services.
const (
	Local Service = "local"
	Azure Service = "Azure"
	S3    Service = "S3"
	HDFS  Service = "HDFS"
)

// Address is a location taken apart.
type Address struct {
	plan.Location
	Service Service
	// Host is the blob service of an Azure account, or a NameNode.
	Host      string
	Container string // or bucket
	// Path starts at the container, with no leading slash. For a local file it is the file system's own.
	Path string
	// Root is the path of the container: empty, or for a local file the external root that it is under.
	Root string

	prefix string // what stands before Path in a URL
}

// Name returns the URL of a path in the same container.
func (a Address) Name(path string) string { return a.prefix + path }

// SharesContainer reports whether two addresses are in one container, or are both local.
func (a Address) SharesContainer(b Address) bool {
	return a.Service == b.Service && a.Host == b.Host && a.Container == b.Container
}

// NamesHost reports whether the address could lead to any server at all, and not just to a cloud's own.
func (a Address) NamesHost() bool { return a.Endpoint != "" || a.Service == HDFS }

var (
	// A host must be the cloud's own. Any other is an endpoint, which only a data source can name.
	azureHost  = regexp.MustCompile(`^([a-z0-9-]+)\.(?:blob|dfs)\.(core\.(?:windows\.net|usgovcloudapi\.net|chinacloudapi\.cn))$`)
	container  = regexp.MustCompile(`^[A-Za-z0-9$][A-Za-z0-9._-]*$`)
	regionName = regexp.MustCompile(`^[a-z0-9-]*$`)
)

func badAddress(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameter, format, args...)
}

// Parse takes a location apart.
func Parse(l plan.Location) (Address, error) {
	scheme, rest, isURL := strings.Cut(l.URL, "://")
	if scheme = strings.ToLower(scheme); !isURL || strings.Contains(scheme, "/") {
		scheme, rest = "file", l.URL
	}
	if scheme == "file" {
		if rest == "" || l.Endpoint != "" {
			return Address{}, badAddress("a local location needs a path, and takes no ENDPOINT")
		}
		return Address{Location: l, Service: Local, Path: rest}, nil
	}
	authority, path, _ := strings.Cut(rest, "/")
	a := Address{Location: l, Path: path, prefix: scheme + "://" + authority + "/"}
	if err := a.parseAuthority(scheme, authority); err != nil {
		return Address{}, err
	}
	a.Path = strings.TrimLeft(a.Path, "/")
	if slices.Contains(strings.Split(a.Path, "/"), "..") {
		return Address{}, badAddress("the location %q cannot hold ..", l)
	}
	return a, a.checkEndpoint()
}

func (a *Address) parseAuthority(scheme, authority string) error {
	switch scheme {
	case "s3", "s3a":
		a.Service, a.Container = S3, authority
		if !container.MatchString(authority) {
			return badAddress("an S3 location has the form s3://bucket/path")
		}
		return nil
	case "hdfs":
		if _, _, err := net.SplitHostPort(authority); err != nil || strings.Contains(authority, "@") {
			return badAddress("an HDFS location has the form hdfs://namenode:port/path")
		}
		a.Service, a.Host = HDFS, authority
		return nil
	case "wasb", "wasbs", "abfs", "abfss":
		a.Container, authority, _ = strings.Cut(authority, "@")
	case "https":
		if strings.Contains(a.Path, "?") {
			return badAddress("a location cannot hold a signature").Hint("Give it as the SECRET of a credential.")
		}
		a.Container, a.Path, _ = strings.Cut(a.Path, "/")
		a.prefix += a.Container + "/"
		if decoded, err := url.PathUnescape(a.Path); err == nil {
			a.Path = decoded
		}
	case "adl":
		return sqlerr.Unsupported("the first generation of Data Lake (adl://)").Hint("Use abfss://container@account.dfs.core.windows.net.")
	default:
		return sqlerr.Unsupported("a location that starts with %s://", scheme).Hint("Use a local path, wasbs, abfss, https, s3 or hdfs.")
	}
	host := azureHost.FindStringSubmatch(strings.ToLower(authority))
	if host == nil || !container.MatchString(a.Container) {
		return badAddress("an Azure location has the form abfss://container@account.dfs.core.windows.net/path" +
			" or https://account.blob.core.windows.net/container/path").Hint("For another server, give a data source an ENDPOINT.")
	}
	a.Service, a.Host = Azure, host[1]+".blob."+host[2]
	return nil
}

func (a *Address) checkEndpoint() error {
	if !regionName.MatchString(a.Region) {
		return badAddress("REGION must be a name such as eu-west-1")
	}
	if a.Endpoint == "" {
		return nil
	}
	u, err := url.Parse(a.Endpoint)
	if err != nil || a.Service == HDFS || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
		return badAddress("ENDPOINT is for Azure and S3, and has the form https://host:port")
	}
	return nil
}
