package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"covpipe/internal/lists"
	"covpipe/internal/pipeline/spec"
	"covpipe/schema"
	"covpipe/stage"
)

const defaultFile = "pipeline.yaml"

// pipelineFlags say which pipeline a command is about.
type pipelineFlags struct {
	overrides []string
	output    string
}

func (f *pipelineFlags) register(cmd *cobra.Command) {
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	f.registerOverrides(cmd)
}

func (f *pipelineFlags) registerOverrides(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.overrides, "set", nil, "override an option, as `stage.option=value`; the value is YAML")
	cmd.Flags().StringVar(&f.output, "output", "", "publish to `DIR` instead of the file's output")
}

func (f *pipelineFlags) load(args []string, known []*stage.Stage) (*spec.Pipeline, error) {
	pipeline, err := schema.Load(fileOf(args), f.overrides, known)
	if err == nil && f.output != "" {
		pipeline.Output, err = filepath.Abs(f.output)
	}
	return pipeline, err
}

// words spells the flags again, for a command that must see the same pipeline.
func (f *pipelineFlags) words() []string {
	var words []string
	for _, override := range f.overrides {
		words = append(words, "--set", override)
	}
	if f.output != "" {
		words = append(words, "--output", f.output)
	}
	return words
}

// refuseEmpty keeps a script's unset variable from passing for a flag that was left out.
func refuseEmpty(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if value := flag.Value.String(); value == "" || value == "[]" {
			err = fmt.Errorf("--%s is empty; give it a value, or leave it out", flag.Name)
		}
	})
	return err
}

func fileOf(args []string) string {
	if len(args) == 0 {
		return defaultFile
	}
	return args[0]
}

func (a *app) stageNames() []string {
	return lists.Map(a.stages, func(s *stage.Stage) string { return s.Name })
}

func completeWith(cmd *cobra.Command, flag string, values []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

// newChoice takes the first word as the default.
func newChoice(allowed ...string) *choice { return &choice{value: allowed[0], allowed: allowed} }

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	c.value = strings.ToLower(value)
	if !slices.Contains(c.allowed, c.value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	return nil
}

func (c *choice) complete(cmd *cobra.Command, flag string) { completeWith(cmd, flag, c.allowed) }

// count is a flag that takes a decimal number from 1 to most. It is zero if not given.
type count struct{ value, most int }

func (c *count) String() string { return strconv.Itoa(c.value) }
func (c *count) Type() string   { return "N" }

func (c *count) Set(value string) (err error) {
	c.value, err = strconv.Atoi(value)
	if err != nil || c.value < 1 || c.value > c.most {
		return fmt.Errorf("give a whole number from 1 to %d", c.most)
	}
	return nil
}

// shardFlag takes I/N.
type shardFlag struct{ stage.Shard }

func (s *shardFlag) Type() string { return "I/N" }

func (s *shardFlag) String() string {
	if s.Of == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Of)
}

func (s *shardFlag) Set(value string) error {
	index, of, _ := strings.Cut(value, "/")
	var indexErr, ofErr error
	s.Index, indexErr = strconv.Atoi(index)
	s.Of, ofErr = strconv.Atoi(of)
	if indexErr != nil || ofErr != nil || s.Index < 1 || s.Index > s.Of {
		return errors.New("write it as I/N with I from 1 to N, such as 2/4")
	}
	return nil
}
