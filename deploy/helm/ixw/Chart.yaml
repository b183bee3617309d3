apiVersion: v2
name: ixw
description: A results warehouse for the InferenceX benchmark
type: application
version: 0.1.0
