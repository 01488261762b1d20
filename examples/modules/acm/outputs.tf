output "acm_certificate_arn" {
  description = "The certificate, once it is issued if the module waits. Empty if there is none."
  value       = concat(aws_acm_certificate_validation.this[*].certificate_arn, aws_acm_certificate.this[*].arn, [""])[0]
}

output "acm_certificate_status" {
  description = "Its status when it was last read."
  value       = join("", aws_acm_certificate.this[*].status)
}

output "acm_certificate_domain_validation_options" {
  description = "The record that each of its names needs, with certificate_arn."
  value       = local.own_options
}

output "acm_certificate_validation_emails" {
  description = "The addresses that ACM wrote to, for EMAIL."
  value       = flatten([for certificate in aws_acm_certificate.this : certificate.validation_emails])
}

output "distinct_domain_names" {
  description = "Its names, with a wildcard counted as the name under it."
  value       = local.domains
}

output "validation_domains" {
  description = "The record that each of those needs."
  value       = local.options
}

output "validation_route53_record_fqdns" {
  description = "The names of the records that this call claims."
  value       = local.fqdns
}
