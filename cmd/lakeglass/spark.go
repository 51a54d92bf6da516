package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"lakeglass/explore"
	"lakeglass/explore/table/spark"
	"lakeglass/internal/sqltext"
	"lakeglass/internal/terminal"
)

const sparkFlagsUsage = `  --spark URL             a Spark Connect server: sc://HOST:PORT/;use_ssl=true;token=T, or env:NAME for a variable
                          that has it. SQL names its tables as spark.catalog.schema.table.
  --spark-allow-writes    let statements change those tables, each after a confirmation
`

// sparkFlags keep the URL as it is, since a flag's error would repeat it.
type sparkFlags struct {
	url         string
	given       bool
	allowWrites bool
}

func (s *sparkFlags) define(flags *flag.FlagSet) {
	flags.Func("spark", "", func(url string) error {
		s.url, s.given = url, true
		return nil
	})
	flags.BoolVar(&s.allowWrites, "spark-allow-writes", false, "")
}

// connection is empty without the flag.
func (s *sparkFlags) connection() (string, error) {
	url := s.url
	if name, ok := strings.CutPrefix(url, "env:"); ok {
		url = os.Getenv(name)
	}
	if s.given && url == "" {
		return "", wrongCall("--spark is empty, or names a variable that is")
	} else if !s.given && s.allowWrites {
		return "", wrongCall("--spark-allow-writes needs --spark")
	}
	return url, nil
}

// cluster returns nil without the flag.
func (s *sparkFlags) cluster() (*spark.Cluster, error) {
	url, err := s.connection()
	if url == "" {
		return nil, err
	}
	cluster, err := spark.New(url, spark.Options{AllowWrites: s.allowWrites, Default: true})
	if err != nil {
		return nil, wrongCallf("--spark: %v", err)
	}
	return cluster, nil
}

// prepareWrite returns nil and no error for a statement that the session is to run.
func (c *queryCall) prepareWrite(cluster *spark.Cluster, statement string) (*spark.Write, error) {
	values, typed := map[string]*string{}, false
	for name, value := range c.parameters {
		parameter := value.(explore.Typed)
		values[name], typed = &parameter.Text, typed || parameter.Type != ""
	}
	write, err := cluster.PrepareWrite(statement, values)
	switch {
	case write == nil:
		return nil, err
	case len(c.tables)+len(c.profiles) > 0:
		return nil, wrongCall("a statement that changes a table runs wholly on Spark, and cannot have --table or --profile")
	case typed:
		return nil, wrongCall("in a statement that changes a table, --param takes no type; write CAST(:name AS type)")
	}
	return write, nil
}

func (c *queryCall) confirm(ctx context.Context, write *spark.Write, stderr io.Writer) error {
	if c.confirmed {
		return nil
	} else if !terminal.Is(os.Stdin) || !terminal.Is(stderr) {
		return wrongCallf("this %s changes data on Spark; add --yes to confirm it", write.Verb)
	}
	fmt.Fprintf(stderr, "%s\nRun this %s on Spark? [y/N] ", terminal.EscapeLines(write.SQL), write.Verb)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		if line == "y" || line == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("nothing was changed")
}

// runWrite prints Spark's answer, and says how to see what changed.
func (a *answerer) runWrite(ctx context.Context, write *spark.Write) error {
	outcome, err := write.Run(ctx)
	if err != nil && ctx.Err() != nil {
		a.say("%v", err)
	}
	if err != nil {
		return err
	}
	for _, notice := range outcome.Notices {
		a.say("%s", notice)
	}
	if outcome.From != nil {
		a.say("%s is now at version %d. To see what changed: SELECT * FROM %s CHANGES FROM VERSION %d TO VERSION %[2]d",
			write.Table, *outcome.To, strings.TrimPrefix(write.Table, "spark."), *outcome.From)
	}
	if len(outcome.Rows) == 0 || len(outcome.Columns) == 0 {
		return nil
	}
	a.parameters = parameterList{}
	rows, names := make([]string, len(outcome.Rows)), make([]string, len(outcome.Columns))
	for r, row := range outcome.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if names[i], cells[i] = sqltext.QuoteName(outcome.Columns[i]), "NULL"; cell != nil {
				cells[i] = sqltext.QuoteText(*cell)
			}
		}
		rows[r] = "(" + strings.Join(cells, ", ") + ")"
	}
	return a.print(ctx, "SELECT * FROM VALUES "+strings.Join(rows, ", ")+" AS outcome("+strings.Join(names, ", ")+")")
}
