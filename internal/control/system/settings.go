package system

import (
	"strings"

	"mppd/internal/control/settings"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/function"
)

var flagParam = function.Param{Name: "bit", Accepts: func(t types.Type) bool { return t == types.Bit }, Fallback: types.Bit}

func init() {
	defineFunction(&function.Scalar{
		Name: "CURRENT_SETTING", Doc: "Gives a setting. With a second argument of true, an unknown one is NULL.",
		Example: function.Example{SQL: "CURRENT_SETTING('TimeZone')", Want: "UTC"},
		Overloads: []function.Overload{{
			Params: []function.Param{function.TextParam, flagParam}, Optional: 1, Result: function.Returns(types.Text),
		}},
	}, func(c *Context, args []types.Value) (types.Value, error) {
		value, err := c.Settings.Get(args[0].Bytes)
		if err != nil && len(args) > 1 && args[1].Int() == 1 {
			return types.Null, nil
		}
		return text(value), err
	})
	defineFunction(&function.Scalar{
		Name: "SET_CONFIG", Doc: "Changes a setting, for the transaction alone if the third argument is true, and gives it.",
		Example: function.Example{SQL: "SET_CONFIG('statement_timeout', '60000', true)", Want: "1min"}, Volatility: function.Volatile,
		Overloads: []function.Overload{{
			Params: []function.Param{function.TextParam, function.TextParam, flagParam}, Result: function.Returns(types.Text),
		}},
	}, setConfig)
}

func setConfig(c *Context, args []types.Value) (types.Value, error) {
	name, scope := args[0].Bytes, settings.ForSession
	if args[2].Int() == 1 {
		scope = settings.ForTransaction
	}
	if strings.EqualFold(name, "transaction_isolation") {
		return types.Null, sqlerr.New(sqlerr.ActiveTransaction, "the isolation level must be set before the transaction's first query")
	}
	if err := c.Settings.Set(name, &args[1].Bytes, scope); err != nil {
		return types.Null, err
	}
	value, err := c.Settings.Get(name)
	return text(value), err
}
