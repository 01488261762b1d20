# A stand-in with the addresses and the two-call switches of terraform-aws-modules/acm 6.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

variable "domain_name" { default = "" }
variable "subject_alternative_names" { default = [] }
variable "validation_method" { default = null }
variable "zone_id" { default = "" }
variable "create_certificate" { default = true }
variable "create_route53_records" { default = true }
variable "create_route53_records_only" { default = false }
variable "distinct_domain_names" { default = null }
variable "acm_certificate_domain_validation_options" { default = [] }
variable "validation_record_fqdns" { default = [] }

locals {
  names   = coalesce(var.distinct_domain_names, distinct([for name in concat([var.domain_name], var.subject_alternative_names) : trimprefix(name, "*.")]))
  options = flatten(aws_acm_certificate.this[*].domain_validation_options)
  proofs  = { for o in concat(local.options, var.acm_certificate_domain_validation_options) : o.domain_name => o }
}

resource "aws_acm_certificate" "this" {
  count = var.create_certificate ? 1 : 0

  domain_name               = var.domain_name
  subject_alternative_names = var.subject_alternative_names
  validation_method         = var.validation_method

  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_route53_record" "validation" {
  count = var.create_route53_records ? length(local.names) : 0

  allow_overwrite = true
  zone_id         = var.zone_id
  name            = local.proofs[local.names[count.index]].resource_record_name
  type            = "CNAME"
  ttl             = 60
  records         = [local.proofs[local.names[count.index]].resource_record_value]
}

resource "aws_acm_certificate_validation" "this" {
  count = var.create_certificate ? 1 : 0

  certificate_arn         = aws_acm_certificate.this[0].arn
  validation_record_fqdns = concat(aws_route53_record.validation[*].fqdn, var.validation_record_fqdns)
}

output "distinct_domain_names" { value = local.names }
output "acm_certificate_domain_validation_options" { value = local.options }
output "validation_route53_record_fqdns" { value = aws_route53_record.validation[*].fqdn }
