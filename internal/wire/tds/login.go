package tds

import (
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"
	"strconv"

	"mppd/internal/control"
	"mppd/internal/control/catalog"
	"mppd/internal/control/procedure"
	"mppd/internal/control/system"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/dialect"
	"mppd/internal/wire/tds/packet"
)

// A login is what the server needs of a client's login message.
type login struct {
	version    packet.Version
	packetSize int

	user, password, application, language, database string

	integrated, changesPassword bool
	features                    map[byte]bool
}

// The features that a login may offer, and that matter here. To leave one unanswered declines it.
const (
	federatedLogin = 0x02
	utf8Support    = 0x0a
	lastFeature    = 0xff
)

// readLogin reads a fixed part, then the offset and length of each text, then the texts.
func readLogin(message []byte) login {
	const integratedFlag, changePasswordFlag, extensionFlag = 0x80, 0x01, 0x10
	f := packet.Fields(message)
	at := func(offset int) *packet.Fields {
		rest := packet.Fields(message)
		rest.Bytes(offset)
		return &rest
	}
	field := func(unit int) packet.Fields {
		offset, size := int(f.Uint16()), int(f.Uint16())*unit
		if size == 0 { // whose offset may be anything
			return nil
		}
		return at(offset).Bytes(size)
	}
	text := func(data packet.Fields) string { return data.Text(len(data) / 2) }

	f.Uint32() // the length
	l := login{version: packet.Version(f.Uint32()), packetSize: int(f.Uint32()), features: map[byte]bool{}}
	f.Bytes(12) // the client's version, process and connection
	flags := f.Bytes(4)
	l.integrated, l.changesPassword = flags[1]&integratedFlag != 0, flags[3]&changePasswordFlag != 0
	f.Bytes(8) // its time zone and locale
	field(2)   // its host
	l.user, l.password, l.application = text(field(2)), text(unscramble(field(2))), text(field(2))
	field(2) // the name by which it knows the server
	if extension := field(1); flags[3]&extensionFlag != 0 && len(extension) > 0 {
		features := at(int(extension.Uint32()))
		for feature := features.Byte(); feature != lastFeature; feature = features.Byte() {
			l.features[feature] = true
			features.Bytes(int(features.Uint32()))
		}
	}
	field(2) // its library
	l.language, l.database = text(field(2)), text(field(2))
	return l
}

func unscramble(password []byte) []byte {
	const mask = 0xa5
	plain := make([]byte, len(password))
	for i, b := range password {
		plain[i] = bits.RotateLeft8(b^mask, 4)
	}
	return plain
}

// startUp takes a new connection as far as having a session.
func (c *conn) startUp() error {
	ctx, stop := c.LimitLogin()
	defer stop()
	message, err := c.negotiate(ctx)
	if err != nil {
		return err
	}
	l := readLogin(message)
	const tds8 = 0x08000000
	if l.version == tds8 {
		l.version = packet.TDS74
	}
	c.peer.Version, c.peer.UTF8 = min(l.version, packet.TDS74), l.features[utf8Support]
	if err := cmp.Or(c.CheckRoom(), c.checkMethod(l)); err != nil {
		return err
	}
	if err := c.logIn(ctx, l); err != nil {
		return err
	}
	return c.welcome(l)
}

// loginError gives an error the number on which drivers report a failed login, and do not try again.
func loginError(cause *sqlerr.Error) error { return procedure.Numbered(18456, cause) }

func (c *conn) checkMethod(l login) error {
	const hint = "Log in with a name and a password."
	switch {
	case l.version < packet.TDS71:
		return loginError(sqlerr.Unsupported("TDS 7.0"))
	case !c.loginIsEncrypted && !c.mayLogInUnencrypted():
		return loginError(sqlerr.New(sqlerr.InvalidAuthorization, "this server takes only encrypted logins").Hint("Connect with Encrypt=true."))
	case l.integrated:
		return loginError(sqlerr.Unsupported("integrated authentication").Hint(hint))
	case l.features[federatedLogin]:
		return loginError(sqlerr.Unsupported("Microsoft Entra authentication").Hint(hint))
	case l.changesPassword:
		return loginError(sqlerr.Unsupported("changing a password while logging in").Hint("Use ALTER LOGIN."))
	}
	return nil
}

func (c *conn) logIn(ctx context.Context, l login) (err error) {
	known := c.protocol.warehouse.Login(l.user)
	if !catalog.HasPassword(known, l.password) {
		c.LogFailedLogin(l.user)
		return loginError(sqlerr.New(sqlerr.InvalidPassword, "Login failed for user '%s'.", l.user))
	}
	c.LogLogin(known.Name, c.loginIsEncrypted)
	c.session, err = c.protocol.warehouse.Connect(ctx, known, cmp.Or(l.database, control.DefaultDatabase))
	if err != nil {
		return procedure.Numbered(4060, sqlerr.From(err))
	}
	c.session.SetClientDialect(dialect.Synapse.Only())
	if err := c.session.Set("application_name", l.application); err != nil || l.language == "" {
		return err
	}
	return c.session.Set("LANGUAGE", l.language)
}

func (c *conn) welcome(l login) error {
	const tsql, product = 1, "Microsoft SQL Server" // by which drivers choose their dialect
	c.out.Session = uint16(c.session.ID())
	r := &reply{conn: c}
	r.reportChanges(false)
	r.environment(languageChanged, packet.AppendName(packet.AppendName(nil, "us_english"), ""))

	ack := binary.BigEndian.AppendUint32([]byte{tsql}, uint32(c.peer.Version))
	ack = append(packet.AppendName(ack, product), system.MajorVersion, 0)
	r.sized(loginAckToken, binary.BigEndian.AppendUint16(ack, system.BuildNumber))
	if c.peer.UTF8 {
		r.send([]byte{featureAckToken, utf8Support, 1, 0, 0, 0, 1, lastFeature})
	}

	size := min(max(cmp.Or(l.packetSize, packet.DefaultSize), packet.MinSize), packet.MaxSize)
	r.environment(packetSizeChanged, packet.AppendName(packet.AppendName(nil, strconv.Itoa(size)), strconv.Itoa(c.out.Size)))
	err := r.end()
	c.out.Size = size
	return err
}
