package system

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"sync"

	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/sql/dialect"
)

// The version that a dedicated SQL pool gives. Tools choose what to send by it.
const (
	MajorVersion = 12
	BuildNumber  = 2000
)

var poolVersion = fmt.Sprintf("%d.0.%d.8", MajorVersion, BuildNumber)

// ServerName returns the name of the host.
var ServerName = sync.OnceValue(func() string {
	host, _ := os.Hostname() // it is empty if unknown
	return cmp.Or(host, "localhost")
})

// Banner returns what @@VERSION gives in the synapse dialect.
func Banner(version string) string {
	return "Microsoft Azure SQL Data Warehouse - " + poolVersion + " (compatible: mppd " + version + ")"
}

var dottedDigits = regexp.MustCompile(`^v?((\d+)\.\d+\.\d+)`)

func serverProperty(c *Context, args []types.Value) types.Value {
	const warehouseEngine = 6 // scripts tell a warehouse from SQL Server by it
	edition, version := "mppd", dottedDigits.FindStringSubmatch(c.Version)
	if c.Catalog.InDialect.Has(dialect.PosesAsPool) {
		edition, version = "SQL Azure", []string{"", poolVersion, strconv.Itoa(MajorVersion)}
	} else if version == nil {
		version = []string{"", "0.0.0", "0"}
	}
	return property(args[0], map[string]types.Value{
		"edition": textVariant(edition), "engineedition": intVariant(warehouseEngine), "productversion": textVariant(version[1]),
		"productmajorversion": textVariant(version[2]), "productlevel": textVariant("RTM"), "collation": textVariant(collate.DefaultName),
		"servername": textVariant(ServerName()), "machinename": textVariant(ServerName()), "processid": intVariant(os.Getpid()),
		"isclustered": intVariant(0), "isintegratedsecurityonly": intVariant(0), "ishadrenabled": intVariant(0), "issingleuser": intVariant(0),
		"isfulltextinstalled": intVariant(0), "lcid": intVariant(1033), "sqlcharsetname": textVariant("iso_1"),
	})
}

func init() {
	defineLookup("SERVERPROPERTY", "text", types.Variant, serverProperty).
		Does("Gives a property of the server, such as ProductVersion.", "SERVERPROPERTY('EngineEdition')", "6")
	defineLookup("@@SERVERNAME", "", sysname, func(*Context, []types.Value) types.Value { return text(ServerName()) }).
		Does("Names the server's host.", "@@SERVERNAME = SERVERPROPERTY('ServerName')", "t")
	defineLookup("APP_NAME", "", sysname, func(c *Context, _ []types.Value) types.Value { return text(c.Settings.Effect().Application) }).
		Does("Gives the name that the client gave itself.", "APP_NAME() IS NOT NULL", "t")
	defineStatus("@@MAX_PRECISION", types.TinyInt, "38", "Gives the most digits of a decimal.",
		func(*Context) types.Value { return integer(wide.MaxDigits) })
	defineStatus("@@MICROSOFTVERSION", types.Int, "201328592", "Gives the version of a dedicated SQL pool as one number.",
		func(*Context) types.Value { return integer(MajorVersion<<24 | BuildNumber) })
	defineStatus("@@TEXTSIZE", types.Int, "2147483647", "Gives the value of SET TEXTSIZE.",
		func(c *Context) types.Value { return integer(cmp.Or(c.Settings.Effect().TextSize, math.MaxInt32)) })
}
