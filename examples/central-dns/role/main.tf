# One role, which trusts other roles or a GitHub workflow.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

variable "name" { type = string }
variable "policies" { type = map(string) }

variable "trusted_roles" {
  type    = list(string)
  default = []
}

variable "github_subjects" {
  description = "The account must already have GitHub's OIDC provider."
  type        = list(string)
  default     = []
}

data "aws_caller_identity" "here" {}

locals {
  github = "token.actions.githubusercontent.com"
  trust = concat(
    [for arn in var.trusted_roles : jsonencode({
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { AWS = arn }
    })],
    [for subject in var.github_subjects : jsonencode({
      Effect    = "Allow"
      Action    = "sts:AssumeRoleWithWebIdentity"
      Principal = { Federated = "arn:aws:iam::${data.aws_caller_identity.here.account_id}:oidc-provider/${local.github}" }
      Condition = { StringEquals = { "${local.github}:aud" = "sts.amazonaws.com", "${local.github}:sub" = subject } }
    })],
  )
}

resource "aws_iam_role" "this" {
  name               = var.name
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [for one in local.trust : jsondecode(one)] })
}

resource "aws_iam_role_policy" "this" {
  for_each = var.policies
  name     = each.key
  role     = aws_iam_role.this.name
  policy   = each.value
}

output "arn" { value = aws_iam_role.this.arn }
