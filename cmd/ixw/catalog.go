package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/cmd/ixw/internal/terminal"
	"github.com/inferencex/ixw/internal/domain"
	"github.com/inferencex/ixw/internal/domain/catalog"
	"github.com/inferencex/ixw/internal/store"
	"github.com/inferencex/ixw/internal/warehouse"
)

func (a *app) catalogCommand() *cobra.Command {
	command := a.listCatalogCommand()
	command.Use, command.Short = "catalog", "List and add models and hardware"
	command.AddCommand(a.listCatalogCommand(), a.addToCatalogCommand())
	return command
}

func (a *app) listCatalogCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List known models and hardware, and the eval thresholds",
		Args:  arguments(),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.read(command.Context(), func(s *store.Snapshot) error {
				names, err := s.Catalog(command.Context())
				if err != nil {
					return err
				}
				thresholds, err := s.Thresholds(command.Context(), nil)
				if err != nil {
					return err
				}
				return a.present(asJSON, map[string]any{"models": names.Models, "hardware": names.Hardware, "thresholds": thresholds},
					terminal.Catalog(names, thresholds))
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (a *app) addToCatalogCommand() *cobra.Command {
	var addition catalog.Addition
	var by string
	command := &cobra.Command{
		Use:   "add model|hardware KEY",
		Short: "Add a model or hardware, and release the rows held for it",
		Long: `Add a model or hardware, and release the rows held for it.

An alias is another spelling in results: a model prefix or checkpoint, or a runner
label. With a known KEY, this adds aliases to it, and replaces the vendor, prices
and power that are given. A model that takes an existing display name is
selected together with that name's other keys.`,
		Example: "  ixw catalog add hardware x900 --name X900 --vendor Acme --hyperscaler-price 1.40 --all-in-kw 1.2\n  ixw catalog add model kimik4 --name Kimi-K4 --alias moonshotai/Kimi-K4",
		Args:    arguments("model or hardware", "KEY"),
		RunE: func(command *cobra.Command, args []string) error {
			addition.Kind, addition.Key = args[0], strings.ToLower(strings.TrimSpace(args[1]))
			if err := addition.Validate(); err != nil {
				return err
			}
			return a.withStore(command.Context(), func(s *store.Store) error {
				released, err := warehouse.AddToCatalog(command.Context(), s, addition, by)
				if err != nil {
					return err
				}
				return a.printf("The catalog has %s %s. That released %s.", addition.Kind, addition.Key, domain.Count(released, "held row"))
			})
		},
	}
	command.Flags().StringVar(&addition.Name, "name", "", "display name (default: the key)")
	command.Flags().StringArrayVar(&addition.Aliases, "alias", nil, "another spelling; may be repeated")
	chip := &addition.Chip
	command.Flags().StringVar(&chip.Vendor, "vendor", "", "who makes the hardware")
	command.Flags().Float64Var(&chip.HyperscalerPrice, "hyperscaler-price", 0, "what one chip costs its owner, in US `DOLLARS` an hour")
	command.Flags().Float64Var(&chip.RetailPrice, "retail-price", 0, "the rent of one chip, in US `DOLLARS` an hour")
	command.Flags().Float64Var(&chip.AllInKilowatts, "all-in-kw", 0, "one chip's power with its share of host and network, in `KILOWATTS`")
	command.Flags().Float64Var(&chip.TDPWatts, "tdp-w", 0, "one chip's thermal design power, in `WATTS`")
	command.Flags().StringVar(&by, "by", a.login(), "who makes the change")
	return command
}
