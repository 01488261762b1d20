# A small stand-in with the addresses and switches of terraform-aws-modules/acm.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

variable "domain_name" {
  type = string
}

variable "subject_alternative_names" {
  type = list(string)
}

variable "zone_id" {
  type = string
}

variable "create_route53_records" {
  type    = bool
  default = true
}

variable "wait_for_validation" {
  type    = bool
  default = true
}

variable "validation_timeout" {
  type    = string
  default = null
}

locals {
  names  = concat([var.domain_name], var.subject_alternative_names)
  proofs = { for o in aws_acm_certificate.this[0].domain_validation_options : o.domain_name => o }
}

resource "aws_acm_certificate" "this" {
  count = 1

  domain_name               = var.domain_name
  subject_alternative_names = var.subject_alternative_names
  validation_method         = "DNS"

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
  count      = var.wait_for_validation ? 1 : 0
  depends_on = [aws_route53_record.validation]

  certificate_arn = aws_acm_certificate.this[0].arn

  timeouts {
    create = var.validation_timeout
  }
}

output "acm_certificate_arn" {
  value = concat(aws_acm_certificate_validation.this[*].certificate_arn, aws_acm_certificate.this[*].arn)[0]
}
