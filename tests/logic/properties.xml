<?xml version="1.0"?>
<property-set xmlns="http://mcc.lip6.fr/">
  <property>
    <id>invariant</id>
    <description>Tokens are conserved, and something can always fire</description>
    <formula>
      <all-paths><globally><conjunction>
        <integer-le>
          <tokens-count><place>p</place><place> q </place></tokens-count>
          <integer-constant>2</integer-constant>
        </integer-le>
        <negation><deadlock/></negation>
      </conjunction></globally></all-paths>
    </formula>
  </property>
  <property>
    <id>until</id>
    <formula>
      <exists-path><until>
        <before><is-fireable><transition>t</transition><transition>u</transition></is-fireable></before>
        <reach><all-paths><next><integer-gt>
          <integer-difference>
            <tokens-count><place>größe</place></tokens-count>
            <integer-product>
              <integer-constant>2</integer-constant>
              <tokens-count><place>q</place></tokens-count>
            </integer-product>
          </integer-difference>
          <integer-constant>-1</integer-constant>
        </integer-gt></next></all-paths></reach>
      </until></exists-path>
    </formula>
  </property>
  <property>
    <id>bound</id>
    <formula><place-bound><place>q</place><place>größe</place></place-bound></formula>
  </property>
  <property><formula><liveness/></formula></property>
  <property>
    <id>unknown place</id>
    <formula><place-bound><place>r</place></place-bound></formula>
  </property>
  <property>
    <id>linear time</id>
    <formula><exists-path><globally><finally><true/></finally></globally></exists-path></formula>
  </property>
  <property>
    <id>unknown operator</id>
    <formula><sometimes><true/></sometimes></formula>
  </property>
  <property>
    <id>bad number</id>
    <formula><integer-le><integer-constant>1.5</integer-constant><integer-constant>2</integer-constant></integer-le></formula>
  </property>
</property-set>
