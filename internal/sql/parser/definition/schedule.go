package definition

import (
	"strings"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
)

func init() {
	define(createSchedule(false), "CREATE SCHEDULE")
	define(createSchedule(true), "CREATE OR ALTER SCHEDULE", "CREATE OR REPLACE SCHEDULE")
	define((*Parser).alterSchedule, "ALTER SCHEDULE")
	define(func(p *Parser, start ast.Start) ast.Statement {
		return &ast.AlterSchedule{Start: start, Action: ast.DropSchedule, IfExists: p.Accept("IF", "EXISTS"), Name: p.Ident()}
	}, "DROP SCHEDULE")
}

// createSchedule = ident FOR ( RESTORE POINT | BACKUP backup ) EVERY duration [ AT string ] KEEP duration
func createSchedule(replace bool) Production {
	return func(p *Parser, start ast.Start) ast.Statement {
		s := &ast.CreateSchedule{Start: start, Name: p.Ident(), Replace: replace}
		p.Expect("FOR")
		switch {
		case p.Accept("BACKUP"):
			s.Backup = p.backup(start)
		case !p.Accept("RESTORE", "POINT"):
			panic(p.Unexpected().Hint("A schedule is FOR RESTORE POINT, or FOR BACKUP WAREHOUSE TO 'folder'."))
		}
		p.Expect("EVERY")
		s.Every = p.duration()
		if p.Accept("AT") {
			s.At = new(p.timeOfDay())
		}
		if !p.Accept("KEEP") {
			panic(p.Unexpected().Hint("Say how long to keep each one, as in KEEP 7 DAYS."))
		}
		s.Keep = p.duration()
		return s
	}
}

var timeUnits = map[string]time.Duration{
	"SECOND": time.Second, "MINUTE": time.Minute, "HOUR": time.Hour, "DAY": 24 * time.Hour, "WEEK": 7 * 24 * time.Hour,
}

// duration = [ integer ] ( SECOND | MINUTE | HOUR | DAY | WEEK ), or their plurals
func (p *Parser) duration() time.Duration {
	const longest = 36_500 * 24 * time.Hour
	unit := func() time.Duration { return timeUnits[strings.TrimSuffix(p.Peek().Key, "S")] }
	pos, count := p.Pos(), 1
	if !p.Peek().IsName() && unit() == 0 {
		count = p.Integer()
	}
	length := unit()
	if length == 0 {
		panic(p.Unexpected().Hint("The units are SECONDS, MINUTES, HOURS, DAYS and WEEKS."))
	}
	p.Advance()
	if count < 1 || count > int(longest/length) {
		panic(sqlerr.New(sqlerr.InvalidParameter, "a length of time must be from 1 second to 36500 days").At(pos.Offset()))
	}
	return time.Duration(count) * length
}

func (p *Parser) timeOfDay() time.Duration {
	pos := p.Pos()
	t, err := time.Parse("15:04", p.Advance().Text)
	if err != nil {
		panic(sqlerr.New(sqlerr.InvalidParameter, "AT takes a time of day in UTC, such as '02:30'").At(pos.Offset()))
	}
	return time.Duration(t.Hour())*time.Hour + time.Duration(t.Minute())*time.Minute
}

// alterSchedule = ident ( ENABLE | DISABLE | RUN )
func (p *Parser) alterSchedule(start ast.Start) ast.Statement {
	s := &ast.AlterSchedule{Start: start, Name: p.Ident(), Action: ast.ScheduleAction(p.Peek().Key)}
	if !p.AcceptAny(string(ast.EnableSchedule), string(ast.DisableSchedule), string(ast.RunSchedule)) {
		panic(p.Unexpected().Hint("Expected ENABLE, DISABLE or RUN. To change the times, use CREATE OR ALTER SCHEDULE."))
	}
	return s
}
