package formatfn

import (
	"strings"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
)

// A culture is how one country writes dates and numbers.
type culture struct {
	months, shortMonths, days, shortDays []string

	order                                                 calendar.Order
	dateSeparator                                         string
	shortDate, longDate, shortTime, longTime, monthAndDay string

	point, comma    string
	money, debt     string // with n for the number
	symbol, percent string
}

var english = &culture{
	months:      strings.Fields("January February March April May June July August September October November December"),
	shortMonths: strings.Fields("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"),
	days:        strings.Fields("Sunday Monday Tuesday Wednesday Thursday Friday Saturday"),
	shortDays:   strings.Fields("Sun Mon Tue Wed Thu Fri Sat"),

	dateSeparator: "/", shortDate: "M/d/yyyy", longDate: "dddd, MMMM d, yyyy", monthAndDay: "MMMM d",
	shortTime: "h:mm tt", longTime: "h:mm:ss tt",
	point: ".", comma: ",", symbol: "$", money: "$n", debt: "($n)", percent: "%",
}

var cultures = func() map[string]*culture {
	british := *english
	british.order, british.shortDate, british.longDate, british.monthAndDay = calendar.DMY, "dd/MM/yyyy", "dd MMMM yyyy", "d MMMM"
	british.shortTime, british.longTime, british.symbol, british.money, british.debt = "HH:mm", "HH:mm:ss", "£", "£n", "-£n"

	french := british
	french.months = strings.Fields("janvier février mars avril mai juin juillet août septembre octobre novembre décembre")
	french.shortMonths = strings.Fields("janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.")
	french.days = strings.Fields("dimanche lundi mardi mercredi jeudi vendredi samedi")
	french.shortDays = strings.Fields("dim. lun. mar. mer. jeu. ven. sam.")
	french.longDate, french.point, french.comma = "dddd d MMMM yyyy", ",", "\u00a0"
	french.symbol, french.money, french.debt, french.percent = "€", "n €", "-n €", " %"

	german := french
	german.months = strings.Fields("Januar Februar März April Mai Juni Juli August September Oktober November Dezember")
	german.shortMonths = strings.Fields("Jan Feb Mrz Apr Mai Jun Jul Aug Sep Okt Nov Dez")
	german.days = strings.Fields("Sonntag Montag Dienstag Mittwoch Donnerstag Freitag Samstag")
	german.shortDays = strings.Fields("So Mo Di Mi Do Fr Sa")
	german.dateSeparator, german.longDate, german.monthAndDay, german.comma = ".", "dddd, d. MMMM yyyy", "d. MMMM", "."
	return map[string]*culture{"en": english, "en-us": english, "en-gb": &british, "fr": &french, "fr-fr": &french, "de": &german, "de-de": &german}
}()

func cultureNamed(name []byte) (*culture, error) {
	if c := cultures[strings.ToLower(string(name))]; c != nil {
		return c, nil
	}
	return nil, sqlerr.Unsupported("the culture %q", sqlerr.Excerpt(name)).Hint("There are en-US, en-GB, de-DE and fr-FR.")
}
