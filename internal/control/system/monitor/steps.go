package monitor

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"mppd/internal/compute"
	"mppd/internal/control/activity"
	"mppd/internal/control/system"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/sql/step"
)

// A ranStep is a step of a request.
type ranStep struct {
	activity.StepProgress
	request   *activity.Request
	index     int
	hasSecret bool
}

func (c *reader) steps() iter.Seq[ranStep] {
	return func(yield func(ranStep) bool) {
		isWanted := c.wantedRequests()
		for _, r := range c.Activity.Requests(c.Oversees) {
			if r.Progress == nil || !isWanted(r.ID) {
				continue
			}
			hasSecret := r.HasSecret()
			for i, report := range r.Progress.Steps() {
				if !yield(ranStep{report, &r, i, hasSecret}) {
					return
				}
			}
		}
	}
}

var (
	operations = map[step.Move]string{
		step.Keep: "OnOperation", step.Shuffle: "ShuffleMoveOperation", step.Trim: "TrimMoveOperation", step.RoundRobin: "RoundRobinMoveOperation",
		step.Broadcast: "BroadcastMoveOperation", step.Gather: "PartitionMoveOperation", step.Return: "ReturnOperation",
	}
	spreads = map[step.Location]string{step.Distributions: "AllDistributions", step.Nodes: "AllComputeNodes", step.Control: "Unspecified"}
)

func (s ranStep) moves() bool { return s.Move != step.Keep && s.Move != step.Return }

func (s ranStep) location() string {
	switch {
	case s.moves():
		return "DMS"
	case s.Location == step.Control:
		return "Control"
	}
	return "Compute"
}

const workColumns = "status nvarchar(32), error_id nvarchar(36), start_time datetime, end_time datetime, total_elapsed_time int"

// work fills workColumns for the step or one of its tasks. complete is the view's word for success.
func (s ranStep) work(w compute.Work, complete string) []types.Value {
	status, failure := complete, types.Null
	switch {
	case !w.End.IsZero() && (!s.End.IsZero() || s.request.Code == ""):
	case s.request.Status == activity.Failed && !w.Start.IsZero():
		status, failure, w.End = "Failed", errorID(s.request), cmp.Or(w.End, s.request.Ended)
	case s.request.Code != "":
		status, w.End = "Cancelled", cmp.Or(w.End, s.request.Ended)
	case !s.End.IsZero(): // the step needed nothing of this task
	case w.Start.IsZero():
		status = "Pending"
	default:
		status = "Running"
	}
	return []types.Value{text(status), failure, moment(w.Start), moment(w.End), elapsed(w.Start, w.End)}
}

// taskPlace gives the node and distribution of a task.
func (c *reader) taskPlace(s ranStep, task int) []types.Value {
	if s.Location == step.Distributions {
		return []types.Value{integer(c.Cluster.Owner(task) + 1), integer(task + 1)}
	}
	return []types.Value{c.ControlNode(), integer(-1)}
}

func (s ranStep) key() []types.Value { return []types.Value{requestID(s.request.ID), integer(s.index)} }

// command describes the step by its last operator.
func (s ranStep) command() types.Value { return s.shown(s.Outline[0].Text) }

// shown leaves out the text of a plan where that of the request has a secret, since a plan shows its constants.
func (s ranStep) shown(planText string) types.Value {
	if s.hasSecret {
		return types.Null
	}
	return text(planText)
}

func init() {
	const keyColumns = "request_id nvarchar(32) NOT NULL, step_index int NOT NULL, "
	defineTable("sys.dm_pdw_request_steps", keyColumns+"operation_type nvarchar(35), distribution_type nvarchar(32), location_type nvarchar(32), "+
		workColumns+", row_count bigint, estimated_rows bigint, command nvarchar(4000), move nvarchar(max), spilled_bytes bigint",
		func(c *reader, add func(...types.Value)) error {
			for s := range c.steps() {
				kind := []types.Value{text(operations[s.Move]), text(spreads[s.Location]), text(s.location())}
				counts := []types.Value{integer(s.Rows), integer(int64(s.Outline[0].EstimatedRows)), s.command(), s.shown(s.MoveText), integer(s.Spilled)}
				add(slices.Concat(s.key(), kind, s.work(s.Work, "Complete"), counts)...)
			}
			return nil
		})
	defineTable("sys.dm_pdw_sql_requests", keyColumns+"pdw_node_id int, distribution_id int, "+workColumns+
		", row_count bigint, spid int, command nvarchar(4000)",
		func(c *reader, add func(...types.Value)) error {
			for s := range c.steps() {
				command := s.command()
				for i, task := range s.Tasks {
					rest := []types.Value{integer(task.Rows), integer(s.request.Session), command}
					add(slices.Concat(s.key(), c.taskPlace(s, i), s.work(task, "Complete"), rest)...)
				}
			}
			return nil
		})
	defineTable("sys.dm_pdw_dms_workers", keyColumns+"dms_step_index int, pdw_node_id int, distribution_id int, type nvarchar(32), "+workColumns+
		`, rows_processed bigint, bytes_per_sec bigint, bytes_processed bigint, cpu_time bigint, sql_spid int,
		source_info nvarchar(4000), destination_info nvarchar(4000), command nvarchar(4000)`, moveRows)
	defineTable("sys.dm_pdw_dms_external_work", keyColumns+`dms_step_index int, pdw_node_id int, type nvarchar(60), work_id int,
		input_name nvarchar(4000), read_location bigint, bytes_processed bigint, length bigint, status nvarchar(32),
		start_time datetime, end_time datetime, total_elapsed_time int`, fileRows)
	defineTable("sys.dm_pdw_request_operators", keyColumns+`operator_index int NOT NULL, depth int NOT NULL, command nvarchar(4000),
		estimated_rows bigint, row_count bigint, worker_time_us bigint, spilled_bytes bigint`, operatorRows)
}

func operatorRows(c *reader, add func(...types.Value)) error {
	for s := range c.steps() {
		for i, o := range s.Outline {
			row := append(s.key(), integer(i), integer(o.Depth), s.shown(o.Text), integer(int64(o.EstimatedRows)))
			if i < len(s.Measures) {
				m := s.Measures[i]
				add(append(row, integer(m.Rows), integer(m.Time.Microseconds()), integer(m.Spilled))...)
			} else {
				add(append(row, types.Null, types.Null, types.Null)...)
			}
		}
	}
	return nil
}

func moveRows(c *reader, add func(...types.Value)) error {
	for s := range c.steps() {
		reader, command := "DIRECT_READER", s.command()
		switch {
		case s.Writes:
			reader = "WRITER"
		case !s.moves():
			continue
		case s.Move == step.Shuffle || s.Move == step.Trim:
			reader = "HASH_READER"
		}
		for i, task := range s.Tasks {
			rest := []types.Value{integer(task.Rows), types.Null, types.Null, types.Null, integer(s.request.Session), command, types.Null, command}
			add(slices.Concat(s.key(), []types.Value{integer(i)}, c.taskPlace(s, i), []types.Value{text(reader)}, s.work(task, "StepComplete"), rest)...)
		}
	}
	return nil
}

func fileRows(c *reader, add func(...types.Value)) error {
	for _, r := range c.Activity.Requests(c.Oversees) {
		if r.Progress == nil {
			continue
		}
		for i, f := range r.Progress.Files() {
			status := "Done"
			switch {
			case r.Code != "":
				status = "Aborted"
			case !f.IsLast && r.Ended.IsZero():
				status, f.End = "Processing", time.Time{}
			}
			add(requestID(r.ID), integer(f.Step), integer(0), types.Null, text("File Split"), integer(i), optionalText(f.Name), integer(0),
				integer(f.Bytes), integer(f.Size), text(status), moment(f.Start), moment(f.End), elapsed(f.Start, f.End))
		}
	}
	return nil
}

// RunningSteps returns the text of those that a session has started and not ended.
func RunningSteps(c *system.Context, session int) (texts []string) {
	for s := range (&reader{c}).steps() {
		if s.request.Session == session && s.request.Ended.IsZero() && !s.Start.IsZero() && s.End.IsZero() && !s.hasSecret {
			texts = append(texts, list.Map(s.Outline, func(o step.Operator) string { return strings.Repeat("  ", o.Depth) + o.Text })...)
		}
	}
	return texts
}
