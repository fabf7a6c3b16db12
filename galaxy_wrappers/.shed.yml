# These tools are in no Tool Shed. Before an upload, set the owner to your own account.
name: mutsift
owner: unpublished
description: Find the driver genes and mutations of a cancer cohort
long_description: |
  mutsift ranks a cohort's genes and somatic mutations by how much more they recur than background
  mutation explains, calls drivers at a stated false discovery rate, and describes them by entropy
  and by extreme-value fits. It needs somatic calls, a genome and a gene annotation.
categories:
  - Variant Analysis
type: unrestricted
exclude:
  - workflows/**
auto_tool_repositories:
  name_template: "{{ tool_id }}"
  description_template: "Wrapper for {{ tool_name }}"
suite:
  name: suite_mutsift
  description: Find the driver genes and mutations of a cancer cohort
  type: repository_suite_definition
