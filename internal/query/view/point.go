package view

import (
	"time"

	"github.com/inferencex/ixw/internal/domain"
)

// Image is a container image, and what it stood for in one run.
type Image struct {
	Ref          string     `json:"ref"`
	Digest       *string    `json:"digest" doc:"Null when unknown, never guessed"`
	DigestSource *string    `json:"digest_source" doc:"reference, operator, folder or registry"`
	DigestAt     *time.Time `json:"digest_at" doc:"When the digest is known to have held"`
}

// ImageOf presents an image, or returns nil for none.
func ImageOf(image domain.Image) *Image {
	if image.Ref == "" {
		return nil
	}
	return &Image{image.Ref, Optional(image.Digest.Value), Optional(image.Digest.Source), Optional(image.Digest.At)}
}

// FirstImage presents the first image among points, or returns nil for none.
func FirstImage(points []*domain.Point) *Image {
	for _, p := range points {
		if p.Image.Ref != "" {
			return ImageOf(p.Image)
		}
	}
	return nil
}

// Source is where a number came from.
type Source struct {
	Attempt int    `json:"attempt" doc:"The attempt that uploaded it"`
	File    string `json:"file"`
	Row     int    `json:"row" doc:"Position in the file, from 1"`
}

// Point is one benchmark measurement.
type Point struct {
	ID                  string   `json:"id"`
	Run                 RunRef   `json:"run"`
	ConfigKey           string   `json:"config_key"`
	ConfigKeySource     string   `json:"config_key_source" enum:"master,changelog,derived"`
	ConfigKeyCandidates []string `json:"config_key_candidates" doc:"Every recipe that fits, when several do"`
	ConfigKeyLoose      bool     `json:"config_key_loose" doc:"The recipe lacks this topology or concurrency"`
	Image               *Image   `json:"image"`
	Curve
	Topology          Topology       `json:"topology"`
	GPUs              int            `json:"gpus" doc:"All GPUs of the deployment"`
	Runner            string         `json:"runner"`
	Conc              int            `json:"conc"`
	RecipeFingerprint *string        `json:"recipe_fingerprint"`
	Dataset           *string        `json:"dataset" doc:"The traces that an agentic point replayed"`
	Metrics           map[string]any `json:"metrics" doc:"Latencies in seconds, rates in tokens/s"`
	Flags             []domain.Flag  `json:"flags"`
	Current           bool           `json:"current" doc:"Part of its curve as published now"`
	Held              bool           `json:"held" doc:"The catalog lacks its model or hardware"`
	Withdrawn         bool           `json:"withdrawn" doc:"This point alone was withdrawn"`
	Source            Source         `json:"source"`
}

// PointOf presents a point.
func PointOf(p *domain.Point, current bool) Point {
	curve := p.Curve()
	curve.Serving = p.Shape().Serving
	return Point{
		ID: ID(p.ID), Run: RunRefOf(p.Run), Image: ImageOf(p.Image), Curve: CurveOf(curve),
		ConfigKey: p.Key.Name, ConfigKeySource: p.Key.Source, ConfigKeyCandidates: List(p.Key.Candidates), ConfigKeyLoose: p.Key.Loose,
		Topology: TopologyOf(p.Config.Topology), GPUs: p.Config.GPUs, Runner: p.Runner, Conc: p.Conc,
		RecipeFingerprint: Optional(p.Fingerprint), Dataset: Optional(p.Dataset), Metrics: p.Metrics.Map(), Flags: List(p.Flags),
		Current: current, Held: p.Held, Withdrawn: p.Withdrawn, Source: Source(p.Source),
	}
}
