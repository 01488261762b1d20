resource "aws_route53_record" "web" {
  for_each = { for o in aws_acm_certificate.web.domain_validation_options : o.domain_name => o }

  allow_overwrite = true
  zone_id         = var.zone_id
  name            = each.value.resource_record_name
  type            = each.value.resource_record_type
  ttl             = 60
  records         = [each.value.resource_record_value]
}

resource "aws_acm_certificate_validation" "web" {
  certificate_arn         = aws_acm_certificate.web.arn
  validation_record_fqdns = [for record in aws_route53_record.web : record.fqdn]
}
