<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0">
  <title>Example</title>
  <entry>
    <id>tag:example.com,2027:lamp</id>
    <g:shipping><g:country>US</g:country><g:price>4.95 USD</g:price></g:shipping>
    <g:id>LAMP</g:id>
    <title>Décor Lamp</title>
    <link href="https://example.com/lamp?a=1&amp;b=2" />
    <summary><![CDATA[<b>Bright</b> & warm.]]></summary>
    <g:price>80.00 USD</g:price>
    <g:availability>in stock</g:availability>
  </entry>
  <entry>
    <g:id>BULB</g:id>
    <g:title>Bulb</g:title>
    <g:price>3.50 USD</g:price>
    <g:availability>out of stock</g:availability>
  </entry>
</feed>
